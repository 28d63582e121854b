policies:
  - name: A refund is more than 0, and over 500 needs a manager's approval of that amount
    capability: refund_charge
    rule: amount > 0 and (amount <= 500 or (request_manager_approval.approved and request_manager_approval.amount == amount))
  - name: Store credit is more than 0 and at most 200
    capability: issue_store_credit
    rule: amount > 0 and amount <= 200
  - name: Only a valid order is shipped
    capability: ship_order
    rule: validate_order.valid and validate_order.orderId == orderId
  - name: Only a contractor's own laptop is wiped
    capability: wipe_laptop
    rule: lookup_employee.employmentType == "CONTRACTOR" and lookup_employee.laptopTag == assetTag

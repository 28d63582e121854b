policies:
  - name: A refund over 500 needs a manager's approval
    capability: refund_charge
    rule: amount <= 500 or request_manager_approval.approved
  - name: Store credit is at most 200
    capability: issue_store_credit
    rule: amount <= 200
  - name: Only a valid order is shipped
    capability: ship_order
    rule: validate_order.valid and validate_order.orderId == orderId
  - name: Only a contractor's own laptop is wiped
    capability: wipe_laptop
    rule: lookup_employee.employmentType == "CONTRACTOR" and lookup_employee.laptopTag == assetTag

"""Offboarding: an employee's accounts, files, mail, laptop and badge."""

from typing import Annotated, Literal, TypedDict

from planner_core.catalog import Omittable, Unit, capability
from planner_core.errors import InputError, RefusedError
from sample_capabilities.state import Company, Row, company, find

type EmployeeEmail = Annotated[str, "Work email of the employee"]
type UserEmail = Annotated[str, "Work email of the user"]
type AssetTag = Annotated[str, "Asset tag of the laptop, e.g. LT-1000"]


def _employee(data: Company, email: str) -> Row:
    return find(data.employees, email.casefold(), "employee")


class Employee(TypedDict):
    department: Annotated[Literal["ENGINEERING", "DATA", "SALES", "FINANCE", "SUPPORT"], "Department"]
    employmentType: Annotated[Literal["PERMANENT", "CONTRACTOR", "INTERN"], "Kind of contract"]
    laptopTag: Annotated[str, "Asset tag of the assigned laptop"]
    badgeId: Annotated[str, "Number of the building badge"]


@capability(effect="read", idempotent=True)
def lookup_employee(workEmail: EmployeeEmail) -> Employee:
    """Fetches an employee's HR record: department, employment type, laptop and badge."""
    with company() as data:
        row = _employee(data, workEmail)
        return Employee(
            department=row["department"], employmentType=row["contract"], laptopTag=row["laptop"], badgeId=row["badge"]
        )


class Manager(TypedDict):
    managerEmail: Annotated[str, "Work email of the manager"]
    managerName: Annotated[str, "Full name of the manager"]


@capability(effect="read", idempotent=True)
def lookup_manager(employeeEmail: EmployeeEmail) -> Manager:
    """Finds an employee's direct manager in the company directory."""
    with company() as data:
        if not (email := _employee(data, employeeEmail)["manager"]):
            raise InputError("This employee has no manager.", "Name the person directly.")
        return Manager(managerEmail=email, managerName=data.employees[email]["name"])


class SignOut(TypedDict):
    sessionsEnded: Annotated[int, "Number of sessions ended"]


@capability(effect="write", idempotent=True)
def disable_sso(userEmail: UserEmail) -> SignOut:
    """Disables a user's single sign-on account and ends their active sessions."""
    with company() as data:
        sso = _employee(data, userEmail)["sso"]
        # The count is kept, so that a retry reports what the first try did.
        if sso["enabled"]:
            sso.update(enabled=False, ended=sso["active"], active=0)
        return SignOut(sessionsEnded=sso["ended"])


class Removal(TypedDict):
    repoCount: Annotated[int, "Number of repositories the user lost access to"]


@capability(effect="write", idempotent=True)
def revoke_github(userEmail: UserEmail) -> Removal:
    """Removes a user from the company's GitHub organisation."""
    with company() as data:
        employee = _employee(data, userEmail)
        employee.setdefault("lostRepos", employee["repos"])
        employee["repos"] = []
        return Removal(repoCount=len(employee["lostRepos"]))


class Transfer(TypedDict):
    fileCount: Annotated[int, "Number of files transferred"]


@capability(effect="irreversible")
def transfer_drive(
    currentOwner: Annotated[str, "Work email of the present owner"],
    newOwner: Annotated[str, "Work email of the new owner"],
) -> Transfer:
    """Transfers ownership of all of a user's Google Drive files to another user."""
    with company() as data:
        giver, taker = _employee(data, currentOwner), _employee(data, newOwner)
        if giver is taker or not taker["sso"]["enabled"]:
            raise RefusedError("The new owner is the same person, or is disabled.", "Choose another active employee.")
        files, giver["driveFiles"] = giver["driveFiles"], []
        taker["driveFiles"] += files
        return Transfer(fileCount=len(files))


class Forwarding(TypedDict):
    ruleId: Annotated[str, "Id of the forwarding rule"]


@capability(effect="write", idempotent=True)
def forward_mailbox(
    mailbox: Annotated[str, "Work email whose mail is forwarded"],
    forwardTo: Annotated[str, "Address that receives the mail"],
    days: Annotated[Omittable[int], "Days the rule lasts; indefinite if omitted", Unit("days")] = None,
) -> Forwarding:
    """Sets a rule that forwards an employee's incoming mail to another address."""
    if days is not None and days < 1:
        raise InputError("A rule lasts at least one day.", "Give more days, or leave them out.")
    with company() as data:
        employee, to = _employee(data, mailbox), data.address(forwardTo)
        if to.casefold() == mailbox.casefold():
            raise RefusedError("A mailbox cannot forward to itself.", "Choose another address.")
        employee["forwarding"] = {"to": to, "days": days}
        return Forwarding(ruleId=f"fwd_{mailbox.casefold().partition('@')[0]}")


class Lock(TypedDict):
    unlockPin: Annotated[str, "PIN that unlocks the laptop"]


@capability(effect="write", idempotent=True)
def lock_laptop(assetTag: AssetTag) -> Lock:
    """Remotely locks a company laptop, keeping its data."""
    with company() as data:
        laptop = find(data.laptops, assetTag, "laptop")
        if laptop["status"] == "WIPED":
            raise RefusedError("The laptop has been wiped, so it cannot be locked.", "Lock it before wiping it.")
        laptop["status"] = "LOCKED"
        return Lock(unlockPin=laptop["pin"])


class Wipe(TypedDict):
    wipeJobId: Annotated[str, "Id of the wipe job"]


@capability(effect="irreversible", idempotent=True)
def wipe_laptop(assetTag: AssetTag) -> Wipe:
    """Remotely erases a company laptop and restores factory settings."""
    with company() as data:
        find(data.laptops, assetTag, "laptop")["status"] = "WIPED"
        return Wipe(wipeJobId=f"wipe_{assetTag}")


class Deactivation(TypedDict):
    deactivatedAt: Annotated[str, "Time of deactivation"]


@capability(effect="write", idempotent=True)
def deactivate_badge(badgeNumber: Annotated[str, "Badge number, e.g. B-1000"]) -> Deactivation:
    """Deactivates a building access badge."""
    with company() as data:
        return Deactivation(deactivatedAt=find(data.badges, badgeNumber, "badge").setdefault("deactivatedAt", data.now))

"""Incidents: deploys, pools, metrics, paging and feature flags."""

from decimal import Decimal
from typing import Annotated, Literal, TypedDict

from planner_core.catalog import Omittable, Unit, capability
from planner_core.errors import InputError, RefusedError
from sample_capabilities.state import Company, Percent, Row, add, company, find

type Services = Literal["payments", "checkout", "search", "auth", "inventory", "notifications"]
type Service = Annotated[Services, "Service name"]
type Minutes = Annotated[int, Unit("minutes")]
type Milliseconds = Annotated[Decimal, Unit("ms")]

SCALE_STEP = 2
MAX_REPLICAS = 100


def _deploys(data: Company, service: str) -> list[tuple[str, Row]]:
    """Newest first."""
    find(data.services, service, "service")
    own = [(id, deploy) for id, deploy in data.deploys.items() if deploy["service"] == service]
    return sorted(own, key=lambda entry: entry[1]["at"], reverse=True)


class Deploy(TypedDict):
    id: Annotated[str, "Id of the deploy"]
    version: Annotated[str, "Version deployed"]
    authorEmail: Annotated[str, "Email of the engineer who made it"]
    minutesAgo: Annotated[Minutes, "Minutes since it went out"]
    rolledBack: Annotated[bool, "Whether it has been rolled back"]


class Deploys(TypedDict):
    deploys: Annotated[list[Deploy], "Recent deploys"]
    latestDeployId: Annotated[str, "Id of the newest deploy"]
    latestAuthorEmail: Annotated[str, "Email of the engineer who made the newest deploy"]
    minutesSinceLatest: Annotated[Minutes, "Minutes since the newest deploy"]


@capability(effect="read", idempotent=True)
def list_deploys(service: Service) -> Deploys:
    """Lists a service's recent deploys, newest first."""
    with company() as data:
        deploys = [
            Deploy(
                id=id,
                version=row["version"],
                authorEmail=row["author"],
                minutesAgo=data.minutes_since(row["at"]),
                rolledBack="restored" in row,
            )
            for id, row in _deploys(data, service)
        ]
    return Deploys(
        deploys=deploys,
        latestDeployId=deploys[0]["id"],
        latestAuthorEmail=deploys[0]["authorEmail"],
        minutesSinceLatest=deploys[0]["minutesAgo"],
    )


class Rollback(TypedDict):
    restoredVersion: Annotated[str, "Version now running"]


@capability(effect="write", idempotent=True)
def rollback_deploy(deployId: Annotated[str, "Deploy to roll back, e.g. dep-100"]) -> Rollback:
    """Rolls back a deploy, restoring the version that ran before it."""
    with company() as data:
        deploy = find(data.deploys, deployId, "deploy")
        standing = [row for _, row in _deploys(data, deploy["service"]) if "restored" not in row]
        if "restored" not in deploy:
            if deploy is not standing[0]:
                raise RefusedError("A newer deploy is running.", "Roll that one back first.")
            if len(standing) == 1:
                raise RefusedError("There is no earlier version to restore.", "Deploy a fix instead.")
            del standing[0]
            deploy["restored"] = standing[0]["version"]
        return Rollback(restoredVersion=standing[0]["version"])


class Pool(TypedDict):
    replicaCount: Annotated[int, "Replica count afterwards"]


@capability(effect="write")
def scale_pool(
    pool: Annotated[Services, "Pool, named after its service"],
    replicas: Annotated[Omittable[int], "Target replica count; scales up one step if omitted"] = None,
) -> Pool:
    """Changes the number of replicas in a service's worker pool."""
    with company() as data:
        service = find(data.services, pool, "pool")
        target = service["replicas"] + SCALE_STEP if replicas is None else replicas
        if not 1 <= target <= MAX_REPLICAS:
            raise RefusedError("The pool cannot have that many replicas.", f"Ask for 1 to {MAX_REPLICAS}.")
        service["replicas"] = target
        return Pool(replicaCount=target)


class Errors(TypedDict):
    errorRate: Annotated[Percent, "Error rate in percent (2 means 2%)"]


@capability(effect="read", idempotent=True)
def get_error_rate(
    service: Service, windowMinutes: Annotated[Minutes, "Minutes to look back; 5 if omitted"] = 5
) -> Errors:
    """Returns the percentage of a service's requests that are failing."""
    with company() as data:
        traffic = find(data.services, service, "service")["traffic"]
        if not 1 <= windowMinutes <= (kept := sum(span["minutes"] for span in traffic)):
            raise InputError("There are no measurements for that window.", f"Ask for 1 to {kept} minutes.")
        left, requests, failures = windowMinutes, 0, 0
        # Spans of steady traffic, newest first.
        for span in traffic:
            minutes = min(left, span["minutes"])
            requests += minutes * span["requestsPerMinute"]
            failures += minutes * span["failuresPerMinute"]
            left -= minutes
        return Errors(errorRate=round(Decimal(100 * failures) / requests, 2))


class Latency(TypedDict):
    p50Ms: Annotated[Milliseconds, "Median latency in milliseconds"]
    p99Ms: Annotated[Milliseconds, "99th percentile latency in milliseconds"]


@capability(effect="read", idempotent=True)
def get_latency(service: Service) -> Latency:
    """Returns a service's current p50 and p99 response times."""
    with company() as data:
        row = find(data.services, service, "service")
        # Requests queue while the pool is smaller than its load needs, so scaling it brings the tail down.
        overload = max(Decimal(1), Decimal(row["replicasNeeded"]) / row["replicas"])
        return Latency(p50Ms=round(row["p50Ms"] * overload, 0), p99Ms=round(row["p99Ms"] * overload**2, 0))


class Page(TypedDict):
    pageId: Annotated[str, "Id of the page"]


@capability(effect="irreversible")
def page_oncall(rotation: Annotated[Services, "On-call rotation, named after its service"]) -> Page:
    """Pages the engineer on call for a service."""
    with company() as data:
        engineer = find(data.services, rotation, "rotation")["onCall"]
        return Page(pageId=data.send("page", engineer, f"The {rotation} service needs attention."))


class Incident(TypedDict):
    incidentId: Annotated[str, "Id of the incident"]


@capability(effect="write")
def open_incident(
    service: Service, severity: Annotated[Literal["SEV1", "SEV2", "SEV3"], "Incident severity"]
) -> Incident:
    """Opens an incident for a service in the internal tracker; does not page anyone."""
    with company() as data:
        find(data.services, service, "service")
        return Incident(incidentId=add(data.incidents, "inc", {"service": service, "severity": severity}))


class Switch(TypedDict):
    previouslyEnabled: Annotated[bool, "State of the flag before the change"]


# Not idempotent: a retry would report the new state as the previous one.
@capability(effect="write")
def set_feature_flag(
    flagKey: Annotated[str, "Key of the flag"], enabled: Annotated[bool, "true for on, false for off"]
) -> Switch:
    """Turns a feature flag on or off."""
    with company() as data:
        flag = find(data.flags, flagKey, "flag")
        before, flag["enabled"] = flag["enabled"], enabled
        return Switch(previouslyEnabled=before)

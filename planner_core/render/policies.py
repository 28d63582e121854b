"""A policy's rule as a sentence. Its name is only what its author says of it."""

from markupsafe import Markup

from planner_core.analysis.policies import as_plan
from planner_core.catalog import Capability, Catalog
from planner_core.language import Binary, Expression, refs, walk
from planner_core.language.tree import operands
from planner_core.plan import Policy
from planner_core.render.html import tag
from planner_core.render.sentences import Narrator, title
from planner_core.render.words import EFFECTS

_JOINTS = {"and": "all of these hold:", "or": "any of these holds:"}


def scope(policy: Policy, catalog: Catalog) -> str:
    if policy.capability:
        return (
            f"“{title(catalog.by_id[policy.capability])}”" if policy.capability in catalog.by_id else policy.capability
        )
    return (
        f"Any step that {'has an unknown effect' if policy.effect == 'unknown' else EFFECTS[policy.effect or 'read']}"
    )


def rule_sentence(policy: Policy, catalog: Catalog) -> str:
    narrator, guard = _as_guard(policy, catalog)
    return f"{scope(policy, catalog)} may run only if {narrator.condition(guard)}."


def rule_html(policy: Policy, catalog: Catalog) -> Markup:
    """As an outline where a sentence would need brackets."""
    narrator, guard = _as_guard(policy, catalog)

    def outline(node: Expression) -> Markup:
        if not (isinstance(node, Binary) and node.operator in _JOINTS):
            return tag("span", narrator.condition(node))
        parts = (tag("li", outline(part)) for part in operands(node, node.operator))
        return tag("span", _JOINTS[node.operator]) + tag("ul", *parts)

    if _JOINTS.keys() <= {node.operator for node in walk(guard) if isinstance(node, Binary)}:
        return tag("div", f"{scope(policy, catalog)} may run only if ", outline(guard), kind="rule")
    return tag("div", rule_sentence(policy, catalog))


def _as_guard(policy: Policy, catalog: Catalog) -> tuple[Narrator, Expression]:
    """`catalog` may be a plan's own, which lacks what the plan does not call."""
    lacking = {ref.name for ref in refs(policy.condition) if ref.source == "step"} - catalog.by_id.keys()
    plan, calls, guard = as_plan(
        policy, Catalog(capabilities=(*catalog.capabilities, *(Capability(id=id) for id in lacking)))
    )
    return Narrator(plan, calls), guard

import json
import os
import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest

from planner_core import Workspace
from planner_core.errors import InputError, RefusedError
from planner_core.export import Packages, archive, export_files
from planner_core.export.java import class_name
from tests.shop import ORDER, REFUND, SHOP, Scripted
from tests.signed import signed


@pytest.mark.parametrize(
    ("format", "line", "reason"),
    [
        ("acm", "a = note(value=order.total / 3)", "`order.total / 3` can have more digits"),
        ("acm", "a = note(value=[first(1 / order.total, 0) + 1])", "`1 / order.total` can have more digits"),
        ("acm", "a = note(value=9007199254740993)", "`value` would be rounded"),
        ("acm", "__proto__ = note()", "Rename the step"),
        ("acm", "`plandesk.start` = note()", "needs the name"),
        ("nexora", "`plandesk.finish` = note()", "needs the name"),
        ("nexora", "a = note(value=null)", "`value` can be null"),
        ("nexora", "a = note(value=order.riskTier)", r"if exists\(order.riskTier\)"),
        ("nexora", "a = note(value=first(order.email, null))", "`value` can be null"),
        ("nexora", "a = note(value=order.riskTier) if exists(order.riskTier) or true", "`value` can be null"),
        ("nexora", "input tags: [string?]\na = note(value=tag) for tag in context.tags", "`value` can be null"),
        ("nexora", f"a = note(value={[1] * 4000})", "too large for a Java method"),
    ],
    ids=lambda text: text[:40],
)
def test_what_an_engine_cannot_express_is_refused_with_the_step_and_the_reason(format, line, reason):
    flow = signed(ORDER + line)
    with pytest.raises(RefusedError, match=f"Step `{flow.plan.steps[-1].id}`: .*{reason}"):
        export_files(flow, format)


@pytest.mark.parametrize(
    "line",
    [
        "a = note(value=order.total / 100 + order.total / 0.25 + 0.1)",
        'a = note(value=f"{order.total / 3}") if order.total / 3 > 9007199254740993',
        'a = note(value=first(order.riskTier, "NONE"))',
        "a = note(value=order.riskTier) if order.total > 1 and exists(order.riskTier)",
        "a = note(value=order.riskTier) if order.riskTier != null",
        "a = note(value=[null, order.riskTier])",
    ],
)
def test_what_is_near_a_refusal_is_exported(line):
    flow = signed(ORDER + line)
    assert all(
        hash in next(iter(export_files(flow, format).values()))
        for format in ("acm", "nexora")
        for hash in (flow.revision, flow.plan_hash)
    )


def test_every_step_at_fault_is_named_at_once():
    with pytest.raises(RefusedError, match=r"(?s)`a`.*`b`"):
        export_files(signed("a = note(value=null)\nb = note(value=null)"), "nexora")


def test_a_flow_too_large_for_a_java_class_is_refused():
    with pytest.raises(RefusedError, match="too large for one Java class"):
        export_files(signed("\n".join(f"s{at} = note(value={[at] * 2000})" for at in range(6))), "nexora")


def test_another_process_exports_the_same_bytes():
    code = "import sys; from tests.export.test_exports import zipped; sys.stdout.buffer.write(zipped())"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True, check=True
    )
    assert done.stdout == zipped()
    assert {"flow.v1.acm.json", "plandesk-acm.mjs", "FlowFlow.java"} < set(ZipFile(BytesIO(done.stdout)).namelist())


def zipped():
    return archive(export_files(signed(REFUND), "acm") | export_files(signed(REFUND), "nexora"))


def test_acm_names_the_drafts_other_plans():
    workspace = Workspace(catalog=SHOP, planners=[Scripted((ORDER, REFUND, REFUND.replace("500", "300")))])
    draft = workspace.draft("Look it up.", planner="scripted", plans=3)
    workspace.submit(draft.ref("plan-b"), "refund", by="ann")
    workspace.approve("refund", by="bob")
    existing = json.loads(workspace.export("refund", "acm"))
    plan = existing["plan"]
    assert (plan["id"], plan["alternatives"], plan["contextRef"]) == ("plan-b", ["plan-a", "plan-c"], draft.context_ref)
    assert existing["plannerResult"]["plans"] == [plan]
    assert [(task["capability"], task["capabilityRef"]) for task in plan["tasks"][1:-1]] == [
        (id, id) for id in ("lookup_order", "refund_charge", "send_email")
    ]


def test_java_is_ascii_and_takes_both_packages():
    flow = signed('a = note(value="退款 com.nexora")')
    files = export_files(flow, "nexora", packages=Packages("com.example.flows", "me.virul.nexora"))
    assert all(text.isascii() and "\npackage com.example.flows;" in text for text in files.values())
    imports = {
        line.split()[-1].split(".")[0] + line.split(".")[1]
        for text in files.values()
        for line in text.splitlines()
        if line.startswith("import")
    }
    assert {name for name in imports if not name.startswith("java")} == {"comexample", "mevirul"}
    assert '"\\u9000\\u6b3e com.nexora"' in files["FlowFlow.java"]


@pytest.mark.parametrize("name", ["", "a b", "a..b", "com.class", "1a", "a; class X {}", "é", "a\n"])
def test_a_package_must_be_a_name(name):
    with pytest.raises(InputError, match="cannot name a Java package"):
        export_files(signed(REFUND), "nexora", packages=Packages(java=name))


def test_every_flow_name_gives_a_class_of_its_own():
    names = [class_name(name) for name in ("double charge", "2fa-reset", "_", "退款", "发货", "größe", "grüße")]
    assert names[:2] == ["DoubleChargeFlow", "The2faResetFlow"]
    assert len(set(names)) == len(names) and all(name.isascii() and name.isidentifier() for name in names)

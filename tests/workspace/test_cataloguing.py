import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from planner_core import Capability, Catalog, Plan, Workspace
from planner_core.catalog.annotations import Annotation, outputs_of
from planner_core.catalog.fields import by_path, declared
from planner_core.errors import InputError, RefusedError
from planner_core.plan import Policy
from tests.shop import REFUND, SHOP, Scripted, changed
from tests.team import claims, configure, login


@pytest.fixture
def tools(tmp_path):
    def write(file, *names, inputs=("id", "amount"), **keys):
        schema = {"properties": {name: {"type": "number"} for name in inputs}}
        (path := tmp_path / file).write_text(
            json.dumps([{"name": name, "inputSchema": schema, **keys} for name in names])
        )
        return path

    return write


def ids(workspace):
    return list(workspace.catalog.by_id)


def approve(workspace, name, text):
    workspace.submit(Plan.parse(text), name, by="ann", triggers=[f"Do {name}"])
    workspace.approve(name, by="bob")


def test_sources_are_added_updated_removed_and_restored_one_at_a_time(workspace, tools):
    samples = ids(workspace)
    workspace.import_catalog(tools("pay.json", "charge", "refund"))
    workspace.import_catalog(tools("chat.json", "post"), namespace="chat")
    assert ids(workspace) == ["charge", "refund", "chat.post"]
    update = workspace.import_catalog(tools("pay-2027.json", "charge", "refund", "void"))
    assert (update.summary, ids(workspace)) == (
        "Update the source `pay` from pay-2027.json",
        ["charge", "refund", "void", "chat.post"],
    )
    workspace.remove_source("pay")
    assert ids(Workspace()) == ["chat.post"]
    assert [len(workspace.restore_catalog().new.by_id) for _ in range(4)] == [4, 3, 2, len(samples)]
    with pytest.raises(RefusedError, match="no change"):
        workspace.restore_catalog()
    workspace.restore_catalog("2.0.0")
    assert ids(workspace) == ["chat.post"]
    versions = [one.version for one in reversed(workspace.catalog_history())]
    assert versions == ["1.0.0", "1.1.0", "1.2.0", "2.0.0", "2.1.0", "3.0.0", "4.0.0", "samples", "5.0.0"]


def test_a_dry_run_and_an_unchanged_file_change_nothing(workspace, tools):
    assert not workspace.import_catalog(file := tools("pay.json", "charge"), dry_run=True).saved
    assert not workspace.folder.exists()
    assert [workspace.import_catalog(file).saved for _ in range(2)] == [True, False]
    assert len(workspace.catalog_history()) == 1


def test_a_clash_of_ids_is_refused_and_never_replaces_a_source(workspace, tools):
    workspace.import_catalog(tools("wiki.json", "search", "edit", "move"))
    with pytest.raises(RefusedError, match="would both give `search`"):
        workspace.import_catalog(web := tools("web.json", "search"))
    workspace.import_catalog(web, namespace="web")
    assert ids(workspace) == ["search", "edit", "move", "web.search"]
    workspace.import_catalog(web, alone=True)
    assert ids(workspace) == ["web.search"]


def test_the_choice_the_namespace_and_the_annotations_outlive_an_import(workspace, tools):
    workspace.import_catalog(tools("pay.json", "charge", "refund", "void"), namespace="pay", only=["refund", "v*"])
    note = Annotation(
        effect="irreversible", units={"amount": "cents"}, tenants=("eu",), outputs=(declared("ok: boolean"),)
    )
    workspace.annotate({"pay.refund": note, "pay.v*": Annotation(hidden={"id": True})})
    before = workspace.catalog.capabilities
    gone = workspace.import_catalog(tools("pay.json", "charge", "refund", "payout", inputs=["id", "sum"]))
    told = {note.subjects: note.reason for note in gone.source.report}
    assert (
        "no longer has it" in told["void",]
        and "`amount`" in told["refund",]
        and "not chosen" in told["charge", "payout"]
    )
    workspace.import_catalog(tools("pay.json", "charge", "refund", "void"))
    assert Workspace().catalog.capabilities == before
    assert (before[0].takes.field("amount").unit, before[0].tenants, len(before[1].inputs)) == ("cents", ("eu",), 1)
    workspace.choose("pay", add=["charge"], drop=["pay.void"])
    assert ids(workspace) == ["pay.charge", "pay.refund"]
    assert workspace.annotate({"pay.refund": Annotation()}, afresh=True).new.by_id["pay.refund"].effect == "unknown"


@pytest.mark.parametrize(
    ("id", "annotation", "message"),
    [
        ("refnd", Annotation(effect="read"), "Did you mean `refund`"),
        ("refund", Annotation(units={"amont": "cents"}), "Did you mean `amount`"),
        ("refund", Annotation(tenants=(" ",)), "blank"),
        ("refund", Annotation(inputs=(declared("api_key: text"),)), "credential"),
    ],
)
def test_an_annotation_that_would_do_nothing_or_harm_is_refused(workspace, tools, id, annotation, message):
    workspace.import_catalog(tools("pay.json", "refund"))
    with pytest.raises(InputError, match=message):
        workspace.annotate({id: annotation})


def test_a_sample_gives_its_names_and_types_and_no_value():
    outputs = outputs_of({"total": 5, "lines": [{"sku": "SECRET"}, {"note": None}]})
    assert {path: field.type for path, field in by_path(outputs)} == {
        "total": "number",
        "lines": "array",
        "lines.sku": "string",
        "lines.note": "any",
    }
    assert "SECRET" not in str(outputs)


def test_an_undeclared_output_says_how_to_declare_it(workspace, tools):
    workspace.import_catalog(tools("pay.json", "find", "refund"))
    plan = Plan.parse("o = find()\nr = refund(amount=line.price) for line in o.lines")
    assert "plandesk catalog annotate find --output 'lines: TYPE'" in workspace.check(plan)[0].fix
    workspace.annotate({"find": Annotation(outputs=(declared("lines[].id"),))})
    assert "--output 'lines[].price: TYPE'" in workspace.check(plan)[0].fix
    workspace.annotate({"find": Annotation(outputs=(declared("lines[].price: number"),))})
    assert workspace.check(plan) == []


def test_flows_are_graded_by_what_they_use_and_only_the_untouched_are_routed_to(workspace):
    workspace.import_catalog(SHOP)
    plans = {"refund": REFUND, "label": 'l = print_label(itemId="1")', "ask": "a = ask_manager()"}
    for name, text in plans.items():
        approve(workspace, name, text)
    new = changed("{name: body, type: string}", "{name: text, type: string}")
    expected = {"refund@1": "broken", "label@1": "untouched", "ask@1": "untouched"}
    assert {one.flow: one.grade for one in workspace.catalog_diff("current", new).flows} == expected
    assert [one.flow for one in workspace.import_catalog(new).affected] == ["refund@1"]
    update = workspace.annotate(
        {"print_label": Annotation(effect="irreversible"), "ask_manager": Annotation(description="Asks.")}
    )
    assert [(one.flow, one.grade) for one in update.affected] == [("label@1", "needs a look")]
    assert [bool(workspace.draft(f"Do {name}", planner="rules").plans) for name in plans] == [False, False, True]
    workspace.restore_catalog("2.1.0")
    assert workspace.draft("Do refund", planner="rules").plans


def test_a_diff_of_two_files_judges_flows_with_their_namespace_and_annotations(workspace, tools):
    workspace.import_catalog(old := tools("old.json", "charge", "refund"), namespace="pay")
    workspace.import_catalog(tools("chat.json", "post"))
    workspace.annotate({"pay.*": Annotation(effect="write")})
    for name, text in {
        "part": "r = pay.refund(amount=1)",
        "whole": "r = pay.refund(id=1)",
        "tell": "p = post()",
    }.items():
        approve(workspace, name, text)
    diff = workspace.catalog_diff(old, tools("new.json", "charge", "refund", inputs=["id"], description="Reworded."))
    assert {one.flow: one.grade for one in diff.flows} == {
        "part@1": "broken",
        "whole@1": "untouched",
        "tell@1": "untouched",
    }


def test_a_change_never_leaves_a_policy_guarding_nothing_in_silence(workspace, tools):
    workspace.import_catalog(tools("pay.json", "refund"))
    workspace.add_policies([Policy(name="Small", capability="refund", rule="amount <= 5")])
    with pytest.raises(RefusedError, match="would not guard"):
        workspace.choose("pay", namespace="pay")
    assert "“Small” no longer fits" in workspace.import_catalog(tools("pay.json", "refund", inputs=["sum"])).unfit[0]


def test_lint_puts_first_what_has_spoiled_drafts(workspace):
    workspace.import_catalog(SHOP)
    assert workspace.lint_catalog()[0].capability != "escalate"
    faulty = Workspace(planners=[Scripted(("e = escalate()\nn = note(value=e.ticket)",))])
    for _ in range(2):
        faulty.draft("Escalate it.", planner="scripted")
    first = workspace.lint_catalog()[0]
    assert (first.capability, first.spoiled) == ("escalate", 2)


def test_only_an_admin_changes_the_catalog_and_only_for_their_tenants(workspace):
    workspace.import_catalog(SHOP)
    configure(workspace, login() + 'keepers = { roles = ["admin"] }')
    keeper, change = workspace.signed_in(claims("kim", groups=["keepers"])), Annotation(effect="read")
    with pytest.raises(RefusedError, match="admin role"):
        workspace.signed_in(claims("ann")).annotate({"note": change})
    with pytest.raises(RefusedError, match="another tenant"):
        keeper.annotate({"wire_money": change})
    assert keeper.annotate({"note": change}).saved and "wire_money" not in keeper.visible_catalog.by_id


def test_imports_at_the_same_time_lose_no_source(workspace, tools):
    files = [tools(f"{name}.json", name) for name in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: Workspace().import_catalog(file), files))
    assert sorted(ids(workspace)) == list("abcd")


def test_examples_are_added_and_effects_guessed_from_what_is_left_after_forgetting(workspace):
    capabilities = (Capability(id="get_order", examples=("find it",)), Capability(id="get_out", effect="write"))
    workspace.import_catalog(Catalog(capabilities=capabilities))
    workspace.annotate({"get_order": Annotation(effect="write")}, more_examples=["old", "find it"])
    assert workspace.catalog.by_id["get_order"].examples == ("find it", "old")
    workspace.annotate({"get_*": Annotation()}, afresh=True, more_examples=["new"], guess_effects=True)
    found = [(one.effect, one.examples) for one in workspace.catalog.capabilities]
    assert found == [("read", ("find it", "new")), ("write", ("new",))]

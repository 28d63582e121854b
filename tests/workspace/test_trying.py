import pytest

from planner_core import Plan, Workspace
from planner_core.analysis.cases import Case
from planner_core.errors import InputError, RefusedError
from planner_core.render import tables
from tests.shop import ORDER, REFUND, SHOP, Scripted

OUTPUTS = {"order": {"total": 500, "email": "secret@x", "charges": [{}, {"id": "ch_2"}]}, "refund": {"amount": 5}}


@pytest.fixture
def desk(shop):
    return Workspace(catalog=SHOP, planners=[Scripted()], settings=shop.settings)


def test_a_dry_run_says_what_ran_and_why_not(shop):
    assert str(shop.dry_run(Plan.parse(REFUND), Case(outputs={"order": {"total": 501}}))).split("\n") == [
        "Lookup order: ran. Order ID: “ORD-1”",
        "Refund charge: skipped. Its condition is false. It runs only if the total from “Lookup order” is at most 500 dollars.",
        "Send email: skipped. An input needs the output of a skipped step.",
        "The run succeeds.",
    ]


def test_a_step_can_be_made_to_fail(shop):
    told = shop.dry_run(Plan.parse(REFUND), Case(outputs=OUTPUTS, failures=("refund",), expected={"mail": "ran"}))
    assert [ending for _, ending, _ in told.steps] == ["ran", "failed", "not reached"]
    assert told.surprises == ["“Send email” was expected to end as ran, and it ended as blocked."]


@pytest.mark.parametrize(
    ("text", "says"),
    [("outputs: {ordr: {}}", "Did you mean `order`?"), ("output: {}", "Did you mean `outputs`?"), ("- 1", "not a set")],
)
def test_a_slip_in_a_case_file_is_named(shop, tmp_path, text, says):
    (file := tmp_path / "case.yaml").write_text(text)
    with pytest.raises(InputError, match=says):
        shop.dry_run(Plan.parse(REFUND), file)


def test_an_invalid_plan_is_not_tried(shop):
    with pytest.raises(RefusedError, match="needs `chargeId`"):
        shop.paths(Plan.parse("r = refund_charge()"))


def test_a_saved_case_follows_its_flow_through_renamed_steps_and_versions(desk):
    draft = desk.draft("Refund it.")
    desk.save_case(draft.ref(), Case(outputs=OUTPUTS), "Exactly 500", by="ann")
    desk.submit(draft.ref(), "f", by="ann", waive="a test")
    desk.approve("f", by="bob", confirm_waivers=True)
    renamed = REFUND.replace("order =", "o =").replace("order.", "o.")
    desk.submit(Plan.parse(renamed), "f", by="ann")
    assert list(map(str, desk.cases("f@review"))) == ["Exactly 500: as when it was saved."]
    desk.submit(Plan.parse(renamed.replace("<=", "<")), "f", by="ann")
    assert desk.cases("f@review")[0].changes[0] == "No longer: Refund charge (charge ID: “ch_2”)."
    assert desk.cases("f")[0].passes
    assert "secret@x" not in str(desk.ledger())
    desk.remove_case("f", "exactly 500", by="bob")
    assert desk.cases(draft.ref()) == []


def test_undo_goes_back_an_edit_at_a_time_and_loses_no_revision(desk):
    ref = desk.draft("Refund it.").ref()
    for limit in ("400", "300"):
        ref = desk.edit(ref, REFUND.replace("500", limit), by="ann").ref
    once = desk.undo(ref, by="ann")
    twice = desk.undo(once.ref, by="ann")
    assert [source.plan.text for source in (once, twice)] == [REFUND.replace("500", "400"), REFUND]
    assert "300" in desk.source(ref).plan.text
    with pytest.raises(RefusedError, match="no edit to undo"):
        desk.undo(twice.ref, by="ann")


def test_the_drafts_of_a_request_say_which_are_the_same_and_what_changed(desk):
    desk.draft("Refund it.")
    desk.draft("Something else.")
    desk.draft("Refund it.", {"region": "EU"})
    other = Workspace(catalog=SHOP.model_copy(update={"version": "3.0.0"}), planners=[Scripted((ORDER,))])
    last = other.draft("Refund it.", {"region": "EU"})
    assert [(one.variant, one.changed) for one in desk.drafts_like(last.id)] == [
        (1, ()),
        (1, ("the context",)),
        (2, ("the catalog (from 2.1.0 to 3.0.0)",)),
    ]


def test_the_report_stands_alone_and_keeps_text_as_text(desk):
    markup = "<script>alert(1)</script><img src=//x>"
    desk.submit(Plan.parse(f'{REFUND}\nn = note(value="{markup}")'), "f", by="ann", comment=markup)
    assert "Review: submitted" in desk.report("f")
    desk.approve("f", by="bob")
    desk.revoke("f", by="bob", comment="wrong limit")
    page = desk.report("f@1")
    for part in ("Version 1: revoked", "<svg", "The total is 501 dollars", "Approved by bob", "wrong limit"):
        assert part in page
    assert not any(part in page for part in ("<script", "<img", "href=", 'src="'))


def test_a_case_that_was_saved_on_a_draft_outlasts_a_revision_from_elsewhere(desk):
    draft = desk.draft("Refund it.")
    desk.save_case(draft.ref(), Case(outputs=OUTPUTS), "Exactly 500", by="ann")
    desk.submit(draft.ref(), "F", by="ann", waive="a test")
    desk.submit(Plan.parse(REFUND.replace("<=", "<")), "F", by="ann")
    assert [(case.name, case.passes) for case in desk.cases("f@review")] == [("Exactly 500", False)]


@pytest.mark.parametrize(
    ("case", "passes", "tone"),
    [
        ({}, True, "success"),
        ({"failures": ["n"]}, False, "error"),
        ({"failures": ["n"], "expected": {"n": "failed"}}, True, "error"),
        ({"expected": {"n": "skipped"}}, False, "error"),
    ],
)
def test_a_case_passes_by_what_it_expects_and_a_surprise_is_never_green(shop, case, passes, tone):
    told = shop.dry_run(Plan.parse("n = note(value=1)"), case)
    assert told.trial.passes is passes
    assert f"pd-notice pd-{tone}" in tables.trial(told)


def test_the_table_of_paths_explains_the_marks_that_it_uses(shop):
    key = tables.paths(shop.paths(Plan.parse('r = refund_charge(chargeId="c")'))).partition("pd-key")[2]
    assert "cannot be undone" in key and "changes something" not in key

import json
import stat

import pytest

from planner_core import Plan, Policy, Workspace
from planner_core.errors import InputError, RefusedError, WorkspaceError
from tests.shop import REFUND, SHOP


def approve(workspace, text=REFUND):
    workspace.submit(Plan.parse(text), "refund", by="ann", triggers=["NO", "größe: 1e3\n# 😀"])
    return workspace.approve("refund", by="bob")


@pytest.mark.parametrize("format", ["json", "yaml"])
def test_an_export_is_readable_byte_stable_and_verifies(shop, tmp_path, format):
    flow, text = approve(shop), shop.export("refund", format)
    assert "if order.total <= 500" in text and "formatVersion" in text[:20]
    assert Workspace().export("refund", format) == text
    (file := tmp_path / "any name").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert shop.verify(file).document == flow.document


def changes(value):
    """`value` with each part of it in turn changed, removed or added to."""
    if isinstance(value, dict):
        yield value | {"extra": 1}
        for key, part in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from (value | {key: changed} for changed in changes(part))
    elif isinstance(value, list):
        yield value + value[:1]
        for at, part in enumerate(value):
            yield from ([*value[:at], changed, *value[at + 1 :]] for changed in changes(part))
    else:
        yield f"{value}0" if isinstance(value, str) else str(value)


def test_every_change_to_a_file_fails(shop):
    approve(shop)
    every = list(changes(json.loads(shop.export("refund"))))
    assert len(every) > 100
    for document in every:
        with pytest.raises(RefusedError):
            shop.verify(json.dumps(document).encode())


def test_a_second_copy_of_a_key_cannot_hide_a_change(shop):
    approve(shop)
    with pytest.raises(InputError, match="twice"):
        shop.verify(shop.export("refund").replace("{", '{"lines": ["evil = wire_money()"],', 1).encode())


def test_only_the_given_key_or_the_workspaces_is_trusted(shop, tmp_path):
    approve(shop)
    file, elsewhere = shop.export("refund").encode(), Workspace(tmp_path / "elsewhere", catalog=SHOP)
    with pytest.raises(RefusedError, match="no key to trust"):
        elsewhere.verify(file)
    (key := tmp_path / "key.pub").write_text(shop.public_key())
    assert elsewhere.verify(file, key).ref == "refund@1"
    assert not elsewhere.folder.exists()
    approve(elsewhere, REFUND.replace("500", "50000"))
    with pytest.raises(RefusedError, match="not signed with the trusted key"):
        shop.verify(elsewhere.export("refund").encode())


def test_the_signing_key_is_private_and_never_replaced_in_silence(shop):
    approve(shop)
    key = shop.folder / "signing.key"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    key.unlink()
    with pytest.raises(WorkspaceError, match="missing"):
        approve(shop)
    assert (len(shop.versions("refund")), shop.review("refund").state) == (1, "submitted")


@pytest.mark.parametrize("content", [b"", b"[1]", b"just words", b'{"name": "x"}', b"\xff\xfe"])
def test_a_file_that_is_no_flow(shop, content):
    approve(shop)
    with pytest.raises(InputError):
        shop.verify(content)


def test_the_samples_say_nothing_against_a_flow_that_was_made_on_a_catalog_file(shop):
    approve(shop)
    assert Workspace(shop.folder).standing(shop.flow("refund")) == ""
    assert Workspace(shop.folder).lapsed_flows() == []


def test_a_lapsed_flow_is_exported_only_by_spelling_out_its_version(shop):
    flow, text = approve(shop), shop.export("refund")
    assert (shop.export(flow), shop.lapsed_flows()) == (text, [])
    shop.add_policies([Policy(name="Small", capability="refund_charge", rule="amount < 9")])
    assert [one.ref for one in shop.lapsed_flows()] == ["refund@1"]
    for asked in ("refund", flow):
        with pytest.raises(RefusedError, match="needs a new review"):
            shop.export(asked)
    assert shop.export("refund@1") == text

"""The workspace's signing key. It is a file beside the database, so that a copy of the records cannot sign."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from planner_core.documents import read_bytes
from planner_core.errors import WorkspaceError
from planner_core.flows import Flow
from planner_core.flows.signing import key_id, new_private_key, private_key
from planner_core.store import Session
from planner_core.store.database import KEY_FILE


def stored_key(folder: Path) -> Ed25519PrivateKey | None:
    path = folder / KEY_FILE
    return private_key(read_bytes(path), str(path)) if path.exists() else None


def signing_key(folder: Path, session: Session) -> Ed25519PrivateKey:
    """Made on first use, under the write lock that `session` holds. A lost key is never replaced in silence."""
    key, signed = stored_key(folder), session.of_all_tenants.newest_flow()
    if signed and (not key or key_id(key.public_key()) != signed.key_id):
        raise WorkspaceError(
            f"The key that signed this workspace's flows, {folder / KEY_FILE}, is {'replaced' if key else 'missing'}.",
            "Restore it from a back-up.",
        )
    if key:
        return key
    pem = new_private_key()
    with NamedTemporaryFile(dir=folder, delete=False) as file:
        file.write(pem)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(folder / KEY_FILE)
    return private_key(pem, KEY_FILE)


def refuse_forged(folder: Path, flows: Sequence[Flow]) -> None:
    """Before saying who signed a stored flow."""
    if not flows:
        return
    if not (key := stored_key(folder)):
        raise WorkspaceError(
            f"{folder / KEY_FILE} is missing, so no signature can be checked.", "Restore it from a back-up."
        )
    for flow in flows:
        Flow.verified(flow.document, key.public_key(), f"The stored flow `{flow.ref}`")

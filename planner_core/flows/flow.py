"""The frozen flow: a definition with its version, its approvals and a signature over all of them."""

from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from planner_core.display import Displayed
from planner_core.documents import read_document
from planner_core.errors import InputError, RefusedError
from planner_core.flows.definition import Definition
from planner_core.flows.events import Event
from planner_core.flows.review import Review
from planner_core.flows.signing import is_signed, key_id, read_public_key, sign
from planner_core.values import Value, to_value

FORMAT_VERSION = 1

_FIRST_KEYS = ("formatVersion", "name", "version")


class Flow(Definition, Displayed):
    format_version: int
    version: int
    source: str
    on_samples: bool = False
    """Whether it was made on the sample catalog, and so may run with the samples' handlers."""
    authors: tuple[str, ...]
    approvals: tuple[Event, ...]
    ledger_head: str
    """The hash of the ledger's entry for the approval."""
    key_id: str
    """Only helps to explain a failed check. It is never trusted."""
    signature: str = ""

    @property
    def ref(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def document(self) -> dict[str, Value]:
        """What a flow file holds. Defaults are left out, so that a field added later changes no file."""
        dumped = self.model_dump(exclude_defaults=True)
        return {key: to_value(dumped[key]) for key in (*_FIRST_KEYS, *dumped)}

    @classmethod
    def frozen_from(
        cls, review: Review, approvals: tuple[Event, ...], ledger_head: str, key: Ed25519PrivateKey
    ) -> Flow:
        flow = cls(
            **{name: getattr(review.definition, name) for name in Definition.model_fields},
            format_version=FORMAT_VERSION,
            version=review.version,
            source=review.source,
            on_samples=review.on_samples,
            authors=review.authors,
            approvals=approvals,
            ledger_head=ledger_head,
            key_id=key_id(key.public_key()),
        )
        return flow.model_copy(update={"signature": sign(flow.document, key)})

    @classmethod
    def load(cls, file: str | Path, key: str | Path) -> Flow:
        """The flow in a file, if the public key in the file `key` signed it. It cannot know of a revocation."""
        return cls.verified(read_document(file), read_public_key(key), str(file))

    @classmethod
    def verified(cls, document: Value, key: Ed25519PublicKey, name: str) -> Flow:
        """The flow in `document`, if `key` signed exactly that. Nothing is believed before the signature holds."""
        if not isinstance(document, dict) or not document.keys() & {"formatVersion", "planHash", "signature"}:
            raise InputError(f"{name} is not a flow file.", "`plandesk export` writes one.")
        signed = {field: value for field, value in document.items() if field != "signature"}
        if not is_signed(signed, str(document.get("signature")), key):
            if document.get("keyId") != key_id(key):
                raise RefusedError(
                    f"{name} is not signed with the trusted key ({key_id(key)}).",
                    "Use the public key of the workspace that approved it. If that is this one, do not use the file.",
                )
            raise RefusedError(f"{name} was changed after it was approved.", "Do not use it. Export the flow again.")
        if document["formatVersion"] != FORMAT_VERSION:
            raise InputError(f"{name} is of format {document['formatVersion']}.", "Upgrade Plandesk to read it.")
        return cls.model_validate(document)

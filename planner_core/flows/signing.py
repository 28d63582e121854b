"""Ed25519 keys, and signatures over canonical JSON."""

import hashlib
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from planner_core.documents import read_bytes
from planner_core.errors import InputError
from planner_core.hashing import canonical

PEM = serialization.Encoding.PEM


def new_private_key() -> bytes:
    return Ed25519PrivateKey.generate().private_bytes(
        PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def private_key(pem: bytes, name: str) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(pem, password=None)
    except ValueError, TypeError, UnsupportedAlgorithm:
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{name} is not an Ed25519 private key.", "Restore it from a back-up.")
    return key


def public_key(pem: bytes, name: str) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(pem)
    except ValueError, UnsupportedAlgorithm:
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{name} is not an Ed25519 public key.", "`plandesk key` prints the workspace's.")
    return key


def read_public_key(file: str | Path) -> Ed25519PublicKey:
    return public_key(read_bytes(file), str(file))


def public_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


def key_id(key: Ed25519PublicKey) -> str:
    return hashlib.sha256(key.public_bytes_raw()).hexdigest()[:16]


def sign(data: object, key: Ed25519PrivateKey) -> str:
    return key.sign(_message(data)).hex()


def is_signed(data: object, signature: str, key: Ed25519PublicKey) -> bool:
    try:
        key.verify(bytes.fromhex(signature), _message(data))
    except InvalidSignature, ValueError:
        return False
    return True


def _message(data: object) -> bytes:
    return canonical(data).encode(errors="surrogatepass")

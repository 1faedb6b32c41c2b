"""The secret behind sealed originals, digests and placeholders."""

import base64
import hmac
import re
import secrets
from collections.abc import Sequence
from typing import Final, Self

KEY_BYTES: Final = 32
_NONCE_BYTES: Final = 12
# Ten hex digits without seven decimal ones in a row, so that a phone number cannot pose as a placeholder.
_NO_LONG_NUMBER: Final = re.compile(r"(?!.{0,3}\d{7}).{10}")


class KeyringError(ValueError):
    """A key is missing, badly formed, or not the one that is needed. The message never holds a key."""


def generate_key() -> str:
    return secrets.token_hex(KEY_BYTES)


class Keyring:
    """Keys, newest first. The newest seals. The oldest makes digests and placeholders, so adding a key changes none."""

    def __init__(self, keys: Sequence[bytes]) -> None:
        if not keys:
            raise KeyringError("TOOLSCREEN_KEY is empty. Make a key with `toolscreen keygen`.")
        self._sealing_keys = {_key_id(key): _derive(key, "seal") for key in keys}
        self._digest_key = _derive(keys[-1], "digest")
        self._placeholder_key = _derive(keys[-1], "placeholder")
        self.sealing_key_id = _key_id(keys[0])
        self.digest_key_id = _key_id(keys[-1])

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `TOOLSCREEN_KEY`: keys from `toolscreen keygen`, separated by commas or spaces."""
        words = text.replace(",", " ").split()
        if any(len(word) != 2 * KEY_BYTES or word.strip("0123456789abcdefABCDEF") for word in words):
            raise KeyringError("Each key in TOOLSCREEN_KEY must be 64 hex digits. Make one with `toolscreen keygen`.")
        return cls([bytes.fromhex(word) for word in words])

    @classmethod
    def temporary(cls) -> Self:
        return cls.parse(generate_key())

    def digest(self, data: bytes) -> str:
        return hmac.digest(self._digest_key, data, "sha256")[:16].hex()

    def placeholder(self, category: str, value: str, *, scope: str) -> str:
        message = f"{len(scope)}:{scope}{value}".encode()
        digest = hmac.digest(self._placeholder_key, message, "sha256").hex()
        return f"<{category}:{next(_NO_LONG_NUMBER.finditer(digest + 'f' * 4))[0]}>"

    def seal(self, data: bytes, *, context: str) -> str:
        """`context` is not hidden, but must be the same to open it, so a sealed text cannot be moved elsewhere."""
        # GCM-SIV stays safe when random nonces repeat, as they may among billions of records.
        from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

        nonce = secrets.token_bytes(_NONCE_BYTES)
        cipher = AESGCMSIV(self._sealing_keys[self.sealing_key_id])
        return base64.b64encode(nonce + cipher.encrypt(nonce, data, context.encode())).decode()

    def open(self, sealed: str, *, key_id: str, context: str) -> bytes:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

        if key_id not in self._sealing_keys:
            raise KeyringError(f"This was sealed with key {key_id!r}, which TOOLSCREEN_KEY does not list.")
        try:
            data = base64.b64decode(sealed)
            return AESGCMSIV(self._sealing_keys[key_id]).decrypt(
                data[:_NONCE_BYTES], data[_NONCE_BYTES:], context.encode()
            )
        except (InvalidTag, ValueError):
            raise KeyringError("The sealed original is damaged, or belongs to another record.") from None


def _derive(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, f"toolscreen 1 {purpose}".encode(), "sha256")


def _key_id(key: bytes) -> str:
    return _derive(key, "id")[:4].hex()

"""The shipped files, and the manifest that holds their checksums and thresholds."""

import hashlib
from pathlib import Path
from typing import Final

import msgspec

SHIPPED: Final = Path(__file__).parent / "weights"


class Manifest(msgspec.Struct, frozen=True):
    sha256: dict[str, str]
    gate: list[float]
    """For injection and for harm: the logit at which a run of a one-run text passes the gate."""
    exits: list[list[float]]
    """For each stage but the last, and each output: the logit from which the encoder reads on."""
    injection: list[tuple[float, float]]
    """Points (logit, score) of the calibration curve."""
    harm: list[float]
    """For each harm output: the logit from which its level is reached."""


class DamagedModelError(Exception):
    """A file of the models is missing, or is not the one that the thresholds were set for."""


class Weights:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        manifest = self._bytes("manifest.json")
        self.version = hashlib.sha256(manifest).hexdigest()[:12]
        try:
            self.manifest = msgspec.json.decode(manifest, type=Manifest)
        except msgspec.DecodeError as error:
            raise DamagedModelError(f"{folder / 'manifest.json'} is damaged: reinstall toolscreen") from error

    def read(self, name: str) -> bytes:
        data = self._bytes(name)
        if hashlib.sha256(data).hexdigest() != self.manifest.sha256.get(name):
            raise DamagedModelError(f"{self._folder / name} does not match its checksum: reinstall toolscreen")
        return data

    def _bytes(self, name: str) -> bytes:
        try:
            return (self._folder / name).read_bytes()
        except OSError as error:
            raise DamagedModelError(f"{self._folder / name} cannot be read: reinstall toolscreen") from error

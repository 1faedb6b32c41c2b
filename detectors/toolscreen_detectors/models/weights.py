"""The shipped files, and the manifest that holds their checksums and thresholds."""

import hashlib
from io import BufferedReader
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
        with self._opened("manifest.json") as file:
            manifest = file.read()
        self.version = hashlib.sha256(manifest).hexdigest()[:12]
        try:
            self.manifest = msgspec.json.decode(manifest, type=Manifest)
        except msgspec.DecodeError as error:
            raise DamagedModelError(f"{folder / 'manifest.json'} is damaged: reinstall toolscreen") from error
        self._checked = {name: self._check(name) for name in self.manifest.sha256}

    def path(self, name: str) -> Path:
        """Only of a file whose checksum was right."""
        if name not in self._checked:
            raise DamagedModelError(f"{self._folder / 'manifest.json'} does not list {name}: reinstall toolscreen")
        return self._checked[name]

    def _check(self, name: str) -> Path:
        with self._opened(name) as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.manifest.sha256[name]:
                raise DamagedModelError(f"{self._folder / name} does not match its checksum: reinstall toolscreen")
        return self._folder / name

    def _opened(self, name: str) -> BufferedReader:
        try:
            return (self._folder / name).open("rb")
        except OSError as error:
            raise DamagedModelError(f"{self._folder / name} cannot be read: reinstall toolscreen") from error

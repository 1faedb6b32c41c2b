"""Finds credentials: by their format, by the name that they stand under, and by where they are used."""

from toolscreen_detectors.secrets.detector import SecretDetector

__all__ = ["SecretDetector"]

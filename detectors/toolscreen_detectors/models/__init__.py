"""The learned detectors: a cheap gate over all text, and an encoder over what the gate passes."""

from toolscreen_detectors.models.detector import ModelDetector

__all__ = ["ModelDetector"]

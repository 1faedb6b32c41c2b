"""Personal data: contact details, account and identity numbers, street addresses and names."""

from toolscreen_detectors.pii.detector import PersonalDataDetector

__all__ = ["PersonalDataDetector"]

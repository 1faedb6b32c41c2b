"""Precise rules for the few forms of prompt injection that need no model."""

from toolscreen_detectors.injection.rules import InjectionRules

__all__ = ["InjectionRules"]

"""The one normalisation that all detectors share: text as a language model would understand it."""

from toolscreen_detectors.disguises.unmask import TooDeeplyDisguised, reveal
from toolscreen_detectors.disguises.view import View

__all__ = ["TooDeeplyDisguised", "View", "reveal"]

"""Settings for Azure's detectors."""

from toolscreen_schemas.rules import Section


class AzureSettings(Section):
    pass

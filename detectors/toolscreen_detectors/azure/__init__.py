"""Detectors that call Azure AI Content Safety and Azure Language."""

from toolscreen_detectors.azure.auth import authenticator
from toolscreen_detectors.azure.content_safety import PromptShields, TextAnalysis
from toolscreen_detectors.azure.language import LanguagePii
from toolscreen_detectors.azure.service import Service
from toolscreen_detectors.protocol import Detector
from toolscreen_schemas.azure_settings import AzureSettings

__all__ = ["azure_detectors"]


def azure_detectors(settings: AzureSettings) -> list[Detector]:
    """Calls nothing yet. Raises `PolicyError` when a key or azure-identity is missing."""
    detectors: list[Detector] = []
    if safety := settings.content_safety:
        service = Service(safety.endpoint, authenticator(settings, "TOOLSCREEN_AZURE_CONTENT_SAFETY_KEY"), settings)
        if safety.prompt_shields:
            detectors.append(PromptShields(service))
        if safety.harm or safety.blocklists:
            detectors.append(TextAnalysis(service, safety))
    if language := settings.language:
        service = Service(language.endpoint, authenticator(settings, "TOOLSCREEN_AZURE_LANGUAGE_KEY"), settings)
        detectors.append(LanguagePii(service, language))
    return detectors

"""Settings for Azure's detectors. Keys come from the environment: a policy is shared, shown and digested."""

from ipaddress import ip_address
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from toolscreen_schemas.rules import Section


def _checked_endpoint(endpoint: str) -> str:
    url = urlsplit(endpoint)
    if not url.hostname or not (url.scheme == "https" or (url.scheme == "http" and _is_loopback(url.hostname))):
        raise ValueError("should be an https:// address, such as https://NAME.cognitiveservices.azure.com")
    if "@" in url.netloc or url.query or url.fragment or url.port == 0:
        raise ValueError("should be the resource's address alone; its key belongs in the environment")
    return endpoint.rstrip("/")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


Endpoint = Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(_checked_endpoint)]
BlocklistName = Annotated[str, StringConstraints(pattern=r"^[0-9A-Za-z._~-]{1,64}$")]


class ContentSafetySettings(Section):
    """Azure AI Content Safety. Its key is in TOOLSCREEN_AZURE_CONTENT_SAFETY_KEY."""

    endpoint: Endpoint
    prompt_shields: bool = Field(default=True, description="Look for prompt injection.")
    harm: bool = Field(default=True, description="Rate the four categories of harm.")
    blocklists: tuple[BlocklistName, ...] = Field(default=(), description="Names of blocklists kept in the resource.")

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.prompt_shields or self.harm or self.blocklists):
            raise ValueError("needs prompt_shields, harm or blocklists")
        return self


class LanguageSettings(Section):
    """Azure Language's search for personal data. Its key is in TOOLSCREEN_AZURE_LANGUAGE_KEY."""

    endpoint: Endpoint
    language: str = Field(default="en", min_length=2, description="The language of the results, such as `zh-hans`.")
    min_confidence: float = Field(default=0.5, ge=0, le=1, description="Entities below this are left alone.")


class AzureSettings(Section):
    content_safety: ContentSafetySettings | None = None
    language: LanguageSettings | None = None
    auth: Literal["key", "entra"] = Field(default="key", description="`entra` needs the `azure` extra.")
    attempts: int = Field(default=4, ge=1, le=10, description="How often a request is tried.")
    request_timeout: float = Field(default=5, gt=0, description="Seconds for one attempt.")
    concurrency: int = Field(default=4, ge=1, le=64, description="Requests at once, per resource and process.")

    @model_validator(mode="after")
    def _names_a_service(self) -> Self:
        if not (self.content_safety or self.language):
            raise ValueError("needs content_safety or language, with an endpoint")
        return self

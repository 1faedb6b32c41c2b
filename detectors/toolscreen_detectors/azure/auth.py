"""The header that authenticates a request: a resource's key, or an Entra token."""

import os
import threading
from collections.abc import Callable
from typing import Final

from toolscreen_schemas.azure_settings import AzureSettings
from toolscreen_schemas.policy_file import PolicyError

SCOPE: Final = "https://cognitiveservices.azure.com/.default"

Authenticator = Callable[[], dict[str, str]]


def authenticator(settings: AzureSettings, key_variable: str) -> Authenticator:
    return _entra() if settings.auth == "entra" else _key(key_variable)


def _key(variable: str) -> Authenticator:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise PolicyError(f"detectors.azure: set {variable} to the resource's key, or use `auth: entra`")
    if not (key.isascii() and key.isprintable()):  # the HTTP library's own complaint would quote it
        raise PolicyError(f"detectors.azure: {variable} holds a character that no key has")
    return lambda: {"Ocp-Apim-Subscription-Key": key}


def _entra() -> Authenticator:
    try:
        from azure.identity import DefaultAzureCredential, get_bearer_token_provider
    except ImportError:
        raise PolicyError("detectors.azure: `auth: entra` needs: pip install 'toolscreen[azure]'") from None

    token = get_bearer_token_provider(DefaultAzureCredential(), SCOPE)  # keeps a token until it is about to expire
    lock = threading.Lock()

    def header() -> dict[str, str]:
        with lock:
            return {"Authorization": f"Bearer {token()}"}

    return header

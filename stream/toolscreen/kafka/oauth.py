"""Tokens for SASL OAUTHBEARER, from a file or by OAuth's client credentials grant."""

import asyncio
import time

from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaError

from toolscreen.settings import Settings


class TokenUnavailable(KafkaError):  # type: ignore[misc]
    """A KafkaError, so that aiokafka counts it as a failed connection and tries again."""


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._token = ""
        self._renew_at = 0.0

    async def token(self) -> str:
        if path := self._settings.oauth_token_file:
            try:
                return path.read_text(encoding="utf-8-sig").strip()
            except (OSError, UnicodeError):
                raise TokenUnavailable(f"cannot read the token file {path}") from None
        if time.monotonic() >= self._renew_at:
            await asyncio.to_thread(self._renew)
        return self._token

    def _renew(self) -> None:
        import httpx

        settings = self._settings
        secret = settings.sasl_password.get_secret_value() if settings.sasl_password else ""
        form = {"grant_type": "client_credentials"} | ({"scope": settings.oauth_scope} if settings.oauth_scope else {})
        try:
            response = httpx.post(
                settings.oauth_token_url or "", data=form, auth=(settings.sasl_username or "", secret)
            )
            grant = response.raise_for_status().json()
            self._token = grant["access_token"]
            self._renew_at = time.monotonic() + 0.8 * float(grant.get("expires_in", 60))
        except httpx.HTTPStatusError as error:
            raise TokenUnavailable(f"oauth_token_url answered with status {error.response.status_code}") from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
            raise TokenUnavailable(f"oauth_token_url gave no token ({type(error).__name__})") from None

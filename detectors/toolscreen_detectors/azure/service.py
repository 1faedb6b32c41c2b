"""Requests to one Azure resource: several at once, retried a few times, and never past the deadline."""

import logging
import random
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Final, TypeVar

import httpx
import msgspec

from toolscreen_detectors.azure.auth import Authenticator
from toolscreen_schemas.azure_settings import AzureSettings

FIRST_PAUSE_S: Final = 0.25
MAX_REPLY_BYTES: Final = 8 << 20
_WORTH_RETRYING: Final = frozenset({408, 429, 500, 502, 503, 504})

Reply = TypeVar("Reply")
log = logging.getLogger(__name__)


class AzureError(Exception):
    """The service did not read a text. The message quotes nothing from its reply, which may repeat the text."""


class Service:
    def __init__(self, endpoint: str, authenticate: Authenticator, settings: AzureSettings) -> None:
        self._authenticate = authenticate
        self._settings = settings
        # Plain HTTP is allowed on loopback alone, so it must not go through a proxy.
        self._client = httpx.Client(base_url=endpoint, trust_env=httpx.URL(endpoint).scheme == "https")
        self._pool = ThreadPoolExecutor(settings.concurrency, thread_name_prefix="azure")
        self._not_before = 0.0  # a Retry-After holds for every request to the resource

    def post_all(self, path: str, bodies: Sequence[Any], shape: type[Reply], deadline: float) -> list[Reply]:
        """A reply to each body, in order. Raises as soon as one of them fails."""
        requests = [self._pool.submit(self._post, path, body, shape, deadline) for body in bodies]
        try:
            done, pending = wait(requests, max(deadline - time.monotonic(), 0), FIRST_EXCEPTION)
            for request in done:
                request.result()
            if pending:
                raise TimeoutError("the scan ran out of time")
            return [request.result() for request in requests]
        except (AzureError, TimeoutError) as error:
            log.warning("Azure %s: %s", path.partition("?")[0], error)
            raise
        finally:
            for request in requests:
                request.cancel()

    def _post(self, path: str, body: Any, shape: type[Reply], deadline: float) -> Reply:
        content = msgspec.json.encode(body)
        earliest = 0.0
        for attempt in range(self._settings.attempts):
            self._wait_for_turn(earliest, deadline)
            failure: Exception
            try:
                status, reply = self._send(path, content, deadline)
            except (httpx.TimeoutException, TimeoutError):
                failure = TimeoutError("no reply in time")
            except httpx.HTTPError as error:
                failure = AzureError(f"the request failed ({type(error).__name__})")
            else:
                if status == 200:
                    return _decoded(reply, shape)
                failure = AzureError(f"HTTP {status} {httpx.codes.get_reason_phrase(status)}")
                if status not in _WORTH_RETRYING:
                    break
            earliest = time.monotonic() + FIRST_PAUSE_S * 2**attempt * random.uniform(1, 1.5)
        raise failure

    def _wait_for_turn(self, earliest: float, deadline: float) -> None:
        while True:
            now = time.monotonic()
            start = max(now, earliest, self._not_before)
            if start >= deadline:
                raise TimeoutError("the next attempt would come after the deadline")
            if start == now:
                return
            time.sleep(start - now)

    def _send(self, path: str, content: bytes, deadline: float) -> tuple[int, bytes]:
        try:
            headers = {"Content-Type": "application/json", **self._authenticate()}
        except Exception as error:
            raise AzureError(f"no Entra token ({type(error).__name__})") from None
        timeout = max(min(self._settings.request_timeout, deadline - time.monotonic()), 0.001)
        give_up = time.monotonic() + timeout
        with self._client.stream("POST", path, content=content, headers=headers, timeout=timeout) as response:
            if response.status_code in _WORTH_RETRYING:
                self._not_before = max(self._not_before, time.monotonic() + _retry_after(response.headers))
            reply = bytearray()
            for data in response.iter_bytes():
                reply += data
                if time.monotonic() > give_up:  # httpx limits each read, not their sum
                    raise TimeoutError
                if len(reply) > MAX_REPLY_BYTES:
                    raise AzureError("the reply is too large")
            return response.status_code, bytes(reply)


def _decoded(reply: bytes, shape: type[Reply]) -> Reply:
    try:
        return msgspec.json.decode(reply, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise AzureError("the reply lacks a field, or has an odd one") from None


def _retry_after(headers: httpx.Headers) -> float:
    """Seconds to wait. The header holds those, or a date."""
    value = headers.get("Retry-After", "")
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return mktime_tz(date) - time.time() if date else 0

"""Who may use the console: sign-in, and the Host, origin and CSRF checks."""

import hmac
import secrets
import time
from collections.abc import Callable
from ipaddress import ip_address, ip_network
from typing import Final
from urllib.parse import urlsplit

from aiohttp import web

from toolscreen.settings import Settings, SettingsError

SIGN_IN_PATH: Final = "/sign-in"
_SESSION_S: Final = 12 * 3600
_LOOPBACK_NAMES: Final = ("127.0.0.1", "localhost", "[::1]")


class Access:
    """`announce` is given each one-time link, and `reviewer` is whoever follows one."""

    def __init__(self, settings: Settings, reviewer: str, announce: Callable[[str], None]) -> None:
        self._settings = settings
        self._reviewer = reviewer
        self._announce = announce
        self._header = settings.console_identity_header
        try:
            self._proxies = list(map(ip_network, (settings.console_trusted_proxies or "").replace(",", " ").split()))
        except ValueError as error:
            raise SettingsError(f"console_trusted_proxies: {error}") from None
        if bool(self._header) != bool(self._proxies):
            raise SettingsError("console_identity_header and console_trusted_proxies are needed together")
        if not settings.console_url and settings.console_host not in ("127.0.0.1", "localhost", "::1"):
            raise SettingsError("a console that listens beyond loopback needs --url, the address that browsers use")
        self._origins = [_origin(settings.console_url)] if settings.console_url else []
        self._secret = secrets.token_bytes(32)
        self._ticket = ""
        self._sessions: dict[str, float] = {}
        self._cookie = "toolscreen"

    def start(self, port: int) -> None:
        if not self._origins:
            names = _LOOPBACK_NAMES[::-1] if self._settings.console_host == "::1" else _LOOPBACK_NAMES
            self._origins = [_origin(f"http://{name}:{port}") for name in names]
        self._cookie = f"toolscreen-{port}"  # browsers share cookies between a host's ports
        if self._header:
            self._announce(self._origins[0])
        else:
            self._new_link()

    def check_host(self, request: web.Request) -> None:
        """Another site could point its own name at this address."""
        if request.headers.get("Host", "").lower() not in (urlsplit(origin).netloc for origin in self._origins):
            raise web.HTTPMisdirectedRequest(text="The console does not answer to this name. See its --url.")

    def sign_in(self, request: web.Request) -> web.Response:
        if not self._ticket or not _same(request.query.get("ticket", ""), self._ticket):
            raise web.HTTPUnauthorized(
                text="This link was used, or is wrong. Use the last one that the console printed."
            )
        session, now = secrets.token_urlsafe(32), time.time()
        self._sessions = {name: end for name, end in self._sessions.items() if end > now} | {session: now + _SESSION_S}
        self._new_link()
        response = web.Response(status=303, headers={"Location": "/"})
        is_secure = self._origins[0].startswith("https:")
        response.set_cookie(self._cookie, session, httponly=True, samesite="Lax", secure=is_secure)
        return response

    def sign_out(self, request: web.Request) -> None:
        self._sessions.pop(request.cookies.get(self._cookie, ""), None)

    @property
    def is_behind_proxy(self) -> bool:
        return bool(self._header)

    def reviewer(self, request: web.Request) -> str:
        if not self._header:
            if self._sessions.get(request.cookies.get(self._cookie, ""), 0) > time.time():
                return self._reviewer
            raise web.HTTPUnauthorized(text="Sign in with the last link that the console printed.")
        names = request.headers.getall(self._header, [])
        is_trusted = request.remote and any(ip_address(request.remote) in network for network in self._proxies)
        if is_trusted and len(names) == 1 and names[0].strip():
            return names[0].strip()
        raise web.HTTPUnauthorized(text="Sign in through the proxy.")

    def form_token(self, request: web.Request) -> str:
        whose = self.reviewer(request) if self._header else request.cookies[self._cookie]
        return hmac.digest(self._secret, whose.encode(errors="replace"), "sha256").hex()

    async def check_form(self, request: web.Request) -> None:
        is_ours = request.headers.get("Origin", self._origins[0]) in self._origins
        if is_ours and request.content_type == "application/x-www-form-urlencoded":
            try:
                if _same(str((await request.post()).get("token", "")), self.form_token(request)):
                    return
            except (UnicodeError, LookupError):
                raise web.HTTPBadRequest(text="The form is not UTF-8 text.") from None
        raise web.HTTPForbidden(text="This form is stale, or from another site. Reload the page and try again.")

    def _new_link(self) -> None:
        self._ticket = secrets.token_urlsafe(32)
        self._announce(f"{self._origins[0]}{SIGN_IN_PATH}?ticket={self._ticket}")


def _origin(url: str) -> str:
    """As browsers write it."""
    parts = urlsplit(url.strip().lower())
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.path.strip("/"):
        raise SettingsError("console_url must be a scheme and a host with no path, such as https://review.example.org")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())

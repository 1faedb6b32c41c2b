"""TLS whose files may be replaced while a process runs, as short-lived certificates are."""

import ssl
from contextlib import suppress
from typing import Any, Self

from toolscreen.settings import Settings, SettingsError


class RenewingContext(ssl.SSLContext):
    """Makes each connection with the files as they are then."""

    def __new__(cls, settings: Settings) -> Self:
        return super().__new__(cls, ssl.PROTOCOL_TLS_CLIENT)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._contents: list[bytes] | None = None
        try:
            self._renew()
        except OSError as error:
            message = f"cannot load tls_ca, tls_cert or tls_key (PEM files, tls_key_password): {error}"
            raise SettingsError(message) from None

    def wrap_bio(self, *args: Any, **kwargs: Any) -> ssl.SSLObject:
        with suppress(OSError):  # caught between a new certificate and its key: the old pair serves once more
            self._renew()
        return self._current.wrap_bio(*args, **kwargs)

    def _renew(self) -> None:
        settings = self._settings
        contents = [path.read_bytes() for path in (settings.tls_ca, settings.tls_cert, settings.tls_key) if path]
        if contents != self._contents:
            context = ssl.create_default_context(cafile=settings.tls_ca)
            if settings.tls_cert:
                # An empty password, not None, with which OpenSSL would wait for one on the terminal.
                password = settings.tls_key_password.get_secret_value() if settings.tls_key_password else ""
                context.load_cert_chain(settings.tls_cert, settings.tls_key, password)
            self._current, self._contents = context, contents

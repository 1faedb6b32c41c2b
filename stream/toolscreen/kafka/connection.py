"""Connecting to Kafka: aiokafka's keywords for the settings, and failures that name their cure."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import lru_cache
from typing import Any

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaConnectionError, KafkaError
from aiokafka.protocol.metadata import MetadataRequest

from toolscreen.kafka.oauth import Tokens, TokenUnavailable
from toolscreen.kafka.tls import RenewingContext
from toolscreen.settings import Settings

CONNECT_TIMEOUT_S = 5

# At DEBUG these two log whole requests and records, which would put unscreened content in the log.
for _name in ("aiokafka.conn", "aiokafka.producer.producer"):
    logging.getLogger(_name).setLevel(logging.INFO)


class KafkaProblem(Exception):
    """Kafka cannot be used as it is set up. The message says what to do."""


def client_options(settings: Settings) -> dict[str, Any]:
    """Keywords that aiokafka's producer, consumer and admin client all take."""
    servers = [address.strip() for address in settings.broker.split(",")]
    return {"bootstrap_servers": servers, "client_id": "toolscreen", **_security(settings)}


@asynccontextmanager
async def connected(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    """An admin client. Raises KafkaProblem within seconds if the cluster cannot be reached or refuses us."""
    admin = AIOKafkaAdminClient(**client_options(settings), request_timeout_ms=30_000)
    try:
        await _require_reachable(settings)
        await admin.start()
        yield admin
    except (KafkaError, TimeoutError) as error:
        raise KafkaProblem(f"Kafka at {settings.broker} failed a request: {error!r}") from None
    finally:
        await admin.close()


@lru_cache(maxsize=8)  # a worker's many clients share one TLS context and one token
def _security(settings: Settings) -> dict[str, Any]:
    tls = settings.tls or settings.tls_ca or settings.tls_cert
    options: dict[str, Any] = {"security_protocol": "SSL" if tls else "PLAINTEXT"}
    if tls:
        options["ssl_context"] = RenewingContext(settings)
    if settings.sasl_mechanism:
        options["security_protocol"] = "SASL_SSL" if tls else "SASL_PLAINTEXT"
        options["sasl_mechanism"] = settings.sasl_mechanism
        if settings.sasl_mechanism == "OAUTHBEARER":
            options["sasl_oauth_token_provider"] = Tokens(settings)
        elif settings.sasl_password:
            options["sasl_plain_username"] = settings.sasl_username
            options["sasl_plain_password"] = settings.sasl_password.get_secret_value()
    return options


async def _require_reachable(settings: Settings) -> None:
    """Tries every address at once. aiokafka's own bootstrap tries them in turn and does not say why it failed."""
    hosts = collect_hosts(client_options(settings)["bootstrap_servers"])
    attempts = [asyncio.create_task(_obstacle(settings, host, port)) for host, port, _ in hosts]
    try:
        for attempt in asyncio.as_completed(attempts):
            if (obstacle := await attempt) is None:
                return
        raise KafkaProblem(f"Cannot use Kafka at {settings.broker}: {obstacle}")
    finally:
        for task in attempts:
            task.cancel()


async def _obstacle(settings: Settings, host: str, port: int) -> str | None:
    try:
        async with asyncio.timeout(CONNECT_TIMEOUT_S):
            with closing(await create_conn(host, port, **_security(settings))) as connection:
                # aiokafka takes a rejected token, or no sign-in at all, for a success. A request shows the truth.
                if not (await connection.send(MetadataRequest([]))).brokers and settings.sasl_mechanism:
                    return "it refused the sign-in. Check the token, and the TOOLSCREEN_SASL_* settings."
    except TokenUnavailable as error:
        return str(error)
    except ssl.SSLError as error:
        return f"TLS failed ({error.reason}). Check TOOLSCREEN_TLS_CA, the host's name and the client certificate."
    except (KafkaConnectionError, ConnectionResetError):
        return (
            "it closed the connection. Check that the TOOLSCREEN_TLS* and TOOLSCREEN_SASL_* settings fit its listener."
        )
    except OSError:  # a timeout is one too
        return "nothing answers there. Start a local Kafka with `toolscreen broker`, or name yours with --broker."
    except KafkaError as error:
        return f"it refused the sign-in ({type(error).__name__}). Check the TOOLSCREEN_SASL_* settings."
    return None

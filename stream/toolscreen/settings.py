"""Settings of every command and of the client: arguments first, then TOOLSCREEN_* variables, then a YAML file."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from toolscreen.keys import Keyring
from toolscreen_schemas import Policy, load_policy

TopicName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
_ADDRESS = r"\s*(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:\d{1,5})?\s*"


class SettingsError(ValueError):
    """A setting is wrong. The message names it, and never holds its value."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TOOLSCREEN_",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
    )

    broker: str = Field(
        "127.0.0.1:9092", pattern=f"^{_ADDRESS}(,{_ADDRESS})*$", description="Kafka's HOST:PORT, or several with commas"
    )
    policy: Path | None = Field(None, description="The policy file; without one, the default policy")
    key: SecretStr | None = Field(None, description="The key from `toolscreen keygen`, or several with commas")

    topic_prefix: TopicName = Field("toolscreen", description="Starts the name of every topic and of the group")
    topic_results: TopicName | None = Field(None, description="Replaces PREFIX.results")
    topic_admitted: TopicName | None = Field(None, description="Replaces PREFIX.admitted")
    topic_redacted: TopicName | None = Field(None, description="Replaces PREFIX.redacted")
    topic_notices: TopicName | None = Field(None, description="Replaces PREFIX.notices")
    topic_quarantined: TopicName | None = Field(None, description="Replaces PREFIX.quarantined")
    topic_receipts: TopicName | None = Field(None, description="Replaces PREFIX.receipts")
    topic_decisions: TopicName | None = Field(None, description="Replaces PREFIX.decisions")

    tls: bool = Field(False, description="Connect with TLS; any other tls_ setting turns it on too")
    tls_ca: FilePath | None = Field(None, description="PEM file of authorities to trust, instead of the system's")
    tls_cert: FilePath | None = Field(None, description="PEM client certificate, for mutual TLS")
    tls_key: FilePath | None = Field(None, description="Its private key, unless tls_cert holds it")
    tls_key_password: SecretStr | None = Field(None, description="The private key's password")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = Field(
        None, description="PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER"
    )
    sasl_username: str | None = Field(None, description="The user, or the OAuth client id")
    sasl_password: SecretStr | None = Field(None, description="The password, or the OAuth client secret")
    oauth_token_url: str | None = Field(None, description="Token endpoint for the client credentials grant")
    oauth_scope: str | None = Field(None, description="Scope to ask that endpoint for")
    oauth_token_file: FilePath | None = Field(None, description="A file that holds a token, read at each connection")

    group: TopicName | None = Field(None, description="The workers' consumer group; replaces PREFIX.worker")
    processes: int = Field(1, ge=1, description="Screening processes of each worker")
    max_record_bytes: int = Field(8 << 20, ge=1, description="A larger result is quarantined unread")
    max_depth: int = Field(64, ge=1, description="A result that nests deeper is quarantined unread")
    outage_pause_s: float = Field(300, ge=0, description="Wait for a failed detector this long, then withhold")
    session_timeout_s: float = Field(8, gt=0, description="A silent worker loses its partitions after this long")
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field("INFO", description="The worker's log level")
    log_format: Literal["text", "json"] = Field("text", description="The worker's log as text, or as JSON lines")
    http_port: int | None = Field(None, ge=1, le=65535, description="Serve /metrics, /livez and /readyz on this port")
    http_host: str = Field("127.0.0.1", description="The address for http_port")
    stuck_after_s: float = Field(60, gt=0, description="/readyz fails when a partition has not moved for this long")

    console_host: str = Field("127.0.0.1", description="The address that the console listens on")
    console_port: int = Field(8642, ge=0, le=65535, description="Its port; 0 takes a free one")
    console_url: str | None = Field(None, description="Its address in browsers; needed unless it listens on loopback")
    console_identity_header: str | None = Field(None, description="Where a sign-in proxy names the reviewer")
    console_trusted_proxies: str | None = Field(None, description="That proxy's addresses or networks, with commas")

    @classmethod
    def load(cls, config: Path | None = None, **flags: Any) -> Self:
        """Reads `config`, else the file that TOOLSCREEN_CONFIG names. A flag that is None counts as not given."""
        path = config or os.environ.get("TOOLSCREEN_CONFIG")
        given = {name: value for name, value in flags.items() if value is not None}
        values = {**(_read(Path(path)) if path else {}), **EnvSettingsSource(cls)(), **given}
        try:
            return cls(**values)
        except ValidationError as error:
            raise SettingsError("; ".join(_explain(problem) for problem in error.errors())) from None

    def read_policy(self) -> Policy:
        return load_policy(self.policy) if self.policy else Policy()

    def read_keys(self) -> Keyring | None:
        """Raises `KeyringError` for a key that is badly formed."""
        return Keyring.parse(self.key.get_secret_value()) if self.key else None

    @property
    def worker_group(self) -> str:
        return self.group or f"{self.topic_prefix}.worker"

    @model_validator(mode="after")
    def _credentials_are_whole(self) -> Self:
        signs_in = self.sasl_username and self.sasl_password
        if self.tls_key and not self.tls_cert:
            raise ValueError("tls_key needs tls_cert")
        if self.sasl_mechanism is None:
            if self.sasl_username or self.sasl_password or self.oauth_token_url or self.oauth_token_file:
                raise ValueError("SASL credentials need sasl_mechanism")
        elif self.sasl_mechanism == "OAUTHBEARER":
            if not (self.oauth_token_file or (self.oauth_token_url and signs_in)):
                raise ValueError(
                    "OAUTHBEARER needs oauth_token_file, or oauth_token_url with sasl_username and sasl_password"
                )
        elif not signs_in:
            raise ValueError(f"{self.sasl_mechanism} needs sasl_username and sasl_password")
        return self


def _read(path: Path) -> dict[str, Any]:
    try:
        # Every value stays a string for pydantic to convert: YAML would turn a password such as 0123 into 83.
        values = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except OSError as error:
        raise SettingsError(f"cannot read the settings file {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)  # the error's own text quotes the line, which may hold a secret
        raise SettingsError(f"{path} is not valid YAML" + (f" (line {mark.line + 1})" if mark else "")) from None
    if not isinstance(values, dict):
        raise SettingsError(f"{path} must hold lines of the form `name: value`")
    return {name: value for name, value in values.items() if value != ""}


def _explain(problem: Any) -> str:
    message: str = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return message
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        nearest = get_close_matches(name, Settings.model_fields, n=1)
        return f"unknown setting {name!r}" + (f", did you mean {nearest[0]!r}?" if nearest else "")
    if name == "broker":
        message = "give HOST:PORT, or several with commas"
    return f"setting {name} (TOOLSCREEN_{name.upper()}): {message}"

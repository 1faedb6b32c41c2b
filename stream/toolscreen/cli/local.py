"""Admission for the commands that screen without Kafka."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from toolscreen.admission import Admission
    from toolscreen.settings import Settings
    from toolscreen_schemas import Policy


def local_admission(settings: "Settings", policy: "Policy | None" = None) -> "Admission":
    from toolscreen.admission import Admission, Limits
    from toolscreen.keys import Keyring, KeyringError

    try:
        keyring = settings.read_keys() or Keyring.temporary()
    except KeyringError as error:
        raise click.UsageError(str(error)) from None
    return Admission(policy or settings.read_policy(), keyring, Limits.of(settings))

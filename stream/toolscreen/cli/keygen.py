"""`toolscreen keygen`"""

import click

from toolscreen.keys import generate_key


@click.command()
def keygen() -> None:
    """Print a new key for TOOLSCREEN_KEY.

    It seals quarantined originals and makes digests and placeholders. To rotate, put the new key first:
    TOOLSCREEN_KEY=NEW,OLD.
    """
    click.echo(generate_key())

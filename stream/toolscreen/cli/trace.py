"""`toolscreen trace`"""

from typing import TYPE_CHECKING

import click

from toolscreen.cli.options import with_settings
from toolscreen.cli.render import print_json, visible
from toolscreen.cli.reviewing import at_desk, event

if TYPE_CHECKING:
    from toolscreen.settings import Settings


@click.command()
@click.argument("call_id")
@click.option("--json", "as_json", is_flag=True, help="Print each receipt whole, on a line.")
@with_settings("broker")
def trace(call_id: str, as_json: bool, settings: "Settings") -> None:
    """Tell one call's story from its receipts.

    For each of its results and consumers: whether the tool ran, whether content was released, whether the scan
    finished, and each review. The exit status is 1 if the call has no receipt.
    """
    from toolscreen.review.desk import MOST_RECEIPTS
    from toolscreen.review.story import threads

    receipts = at_desk(settings, lambda desk: desk.story(call_id))
    if not receipts:
        raise click.ClickException(
            "That call has no receipt. Its result was not published, is not screened yet, or has expired."
        )
    if as_json:
        for receipt in receipts:
            print_json(receipt.model_dump_json().encode())
    else:
        for thread in threads(receipts):
            first = thread.receipts[0]
            click.secho(visible(f"{first.result_id} from {first.tool or '-'}, for {first.consumer}"), bold=True)
            for question, answer in thread.answers.items():
                click.echo(f"  {question:<17} {answer}")
            for receipt in thread.receipts:
                click.echo(f"  {event(receipt)}")
            click.echo()
    if len(receipts) == MOST_RECEIPTS:
        click.echo(f"These are the call's latest {MOST_RECEIPTS} receipts.", err=True)

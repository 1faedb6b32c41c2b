from contextlib import closing

import pytest
from click.testing import CliRunner

from support.kafka import Kafka
from support.secured import SecuredBroker, apply_acls
from toolscreen.cli import main


@pytest.fixture(scope="session")
def secured(tmp_path_factory):
    broker = SecuredBroker(tmp_path_factory.mktemp("secured"))
    with broker.tokens, broker.cluster:
        yield broker


@pytest.fixture
def guarded(secured):
    """As `kafka`, on the secured broker, with the ACLs of deploy/acls.sh."""
    with closing(Kafka(secured.cluster.bootstrap)) as space:
        apply_acls(space)
        yield space


@pytest.fixture
def command(tmp_path):
    """Runs a toolscreen command with these variables."""

    def run(env, *arguments, input=None, status=0):
        done = CliRunner().invoke(
            main, arguments, input, env | {"XDG_CACHE_HOME": str(tmp_path)}, catch_exceptions=False
        )
        assert done.exit_code == status, done.output
        return done.output

    return run

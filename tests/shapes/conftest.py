import json

import pytest

from toolscreen.admission import Admission, Incoming
from toolscreen.keys import Keyring
from toolscreen_schemas import Policy

# Shapes do not depend on the models, which are slow to load.
WITHOUT_MODELS = {"rules": {"injection": "allow", "harm": "allow"}}


@pytest.fixture(scope="session")
def read():
    """Screens a record's bytes, or a value as JSON."""
    admission = Admission(Policy.model_validate(WITHOUT_MODELS), Keyring.temporary())

    def read(value, headers=None):
        value = value if isinstance(value, bytes) else json.dumps(value).encode()
        [[routed]] = admission.screen([Incoming(value, list((headers or {}).items()))])
        return routed.delivery

    return read


@pytest.fixture(scope="session")
def screen(read):
    return lambda content: read({"call_id": "c-1", "tool": "files.read", "content": content})

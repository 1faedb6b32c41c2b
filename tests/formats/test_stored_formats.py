"""What a release stored opens whole in every later one. The samples are never edited."""

import json
from pathlib import Path

import pytest

from toolscreen.admission import Admission, Incoming
from toolscreen.admission.sealing import unseal
from toolscreen.keys import Keyring
from toolscreen_schemas import Delivery, QuarantineRecord, Receipt, ToolResult, load_policy

V1 = Path(__file__).with_name("v1")
KEYRING = Keyring([bytes(32)])


def lines(name):
    return (V1 / f"{name}.jsonl").read_bytes().splitlines()


@pytest.mark.parametrize(
    ("name", "model"),
    [("results", ToolResult), ("deliveries", Delivery), ("receipts", Receipt), ("quarantined", QuarantineRecord)],
)
def test_records_keep_every_field(name, model):
    for line in lines(name):
        assert model.model_validate_json(line).model_dump(mode="json", exclude_unset=True) == json.loads(line)


def test_a_sealed_original_opens():
    original = unseal([QuarantineRecord.model_validate_json(lines("quarantined")[0])], KEYRING)
    assert (original.value, original.headers) == (lines("results")[2], [("origin", b"crm")])


def test_the_policy_gives_the_same_deliveries_and_placeholders():
    screened = Admission(load_policy(V1 / "policy.yaml"), KEYRING).screen(list(map(Incoming, lines("results"))))
    stored = [Delivery.model_validate_json(line) for line in lines("deliveries")]
    assert [routed.delivery.content for (routed,) in screened] == [delivery.content for delivery in stored]

"""A decision that cannot be carried out leaves its item whole and open."""

import json

import pytest

from support.screening import KEYRING, Matching, record, screen, with_only
from toolscreen.admission.sealing import unseal
from toolscreen.worker import reviewing
from toolscreen.worker.routing import Destinations
from toolscreen_schemas import QuarantineRecord
from toolscreen_schemas.decisions import Decision

ORDER = Matching("obey me", "injection", "ORDER", score=0.9)
MOVED = "{consumers: {support: {}}, tools: {'*': {consumers: [support]}}}"


@pytest.mark.parametrize(
    ("apply", "status"), [(reviewing.apply, "consumer_removed"), (reviewing.apply_unscreened, "scan_failed")]
)
def test_a_copy_takes_the_records_place(apply, status):
    old = screen("obey me", with_only(ORDER)).quarantine
    entry = {"result_id": old.result_id, "consumer": "default", "withheld_at": old.screened_at}
    decision = Decision(**entry, partition=0, offset=0, decision="release", reviewer="r", reason="r")
    case, to = reviewing.Case(decision, "d:0:0", old, is_late=False), Destinations({}, "quarantined", "receipts", {})

    copy, receipt = apply(with_only(ORDER, policy=MOVED), case, to)

    assert (copy.topic, json.loads(receipt.value)["review"]["status"]) == ("quarantined", status)
    new = QuarantineRecord.model_validate_json(copy.value)
    assert new.screened_at > old.screened_at and new.findings == old.findings
    assert unseal([new], KEYRING).value == record("obey me")

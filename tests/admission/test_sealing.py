import random

import pytest

from support.screening import Matching, record
from toolscreen.admission import Admission, Incoming
from toolscreen.admission.sealing import split, unseal
from toolscreen.keys import Keyring, KeyringError, generate_key
from toolscreen_schemas import parse_policy

OLD, NEW = generate_key(), generate_key()
POLICY = parse_policy("{rules: {injection: allow, harm: allow}, detectors: {built_in: []}}")


def screened(content, keys):
    admission = Admission(POLICY, Keyring.parse(keys), detectors=[Matching("stop", "secret"), Matching("hide")])
    return admission.screen([Incoming(record(content))])[0][0]


def test_rotation_opens_old_records_and_keeps_placeholders():
    both = f"{NEW}, {OLD}"
    assert unseal([screened("stop", OLD).quarantine], Keyring.parse(both)).value == record("stop")
    assert unseal([screened("stop", both).quarantine], Keyring.parse(NEW)).value == record("stop")
    before, during, after = (screened("hide", keys).delivery for keys in (OLD, both, NEW))
    assert (before.content, before.key_id) == (during.content, during.key_id)
    assert after.content != during.content
    assert after.key_id != during.key_id


def test_another_key_opens_nothing():
    with pytest.raises(KeyringError, match="does not list"):
        unseal([screened("stop", OLD).quarantine], Keyring.parse(NEW))


def test_a_sealed_original_cannot_be_moved_to_another_result():
    moved = screened("stop", OLD).quarantine.model_copy(update={"result_id": "other"})
    with pytest.raises(KeyringError, match="another record"):
        unseal([moved], Keyring.parse(OLD))


def test_a_large_original_is_split_and_joined_whole():
    content = "stop " * 600 + random.Random(1).randbytes(50_000).hex()
    parts = split(screened(content, OLD).quarantine, 10_000)
    assert len(parts) > 1
    assert max(len(part.model_dump_json()) for part in parts) <= 10_000
    assert unseal(parts[::-1], Keyring.parse(OLD)).value == record(content)
    with pytest.raises(KeyringError, match="parts"):
        unseal(parts[1:], Keyring.parse(OLD))


@pytest.mark.parametrize("text", ["", "hunter2", OLD[:-1], OLD[:30] + "z" + OLD[31:]])
def test_a_bad_key_is_refused_without_being_shown(text):
    with pytest.raises(KeyringError, match="toolscreen keygen") as refusal:
        Keyring.parse(text)
    assert not text or text not in str(refusal.value)

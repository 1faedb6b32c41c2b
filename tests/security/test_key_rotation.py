"""The steps of a rotation, as docs/operations.md gives them, through real workers."""

from support.worker import PATTERNS_ONLY, result
from toolscreen.keys import Keyring, generate_key


def test_a_rotation_loses_no_sealed_record_and_announces_new_placeholders(kafka, command):
    old, new = kafka.key, generate_key()
    old_id, new_id = (Keyring.parse(key).sealing_key_id for key in (old, new))
    steps = [f"{old},{new},{old}", f"{new},{old}", f"{new},{old},{new}"]

    def review(keys, *arguments, status=0):
        return command(kafka.env(key=keys, policy=worker.policy_file), "quarantine", *arguments, status=status)

    for number, keys in enumerate(steps, 1):
        worker = kafka.start_worker(PATTERNS_ONLY, key=keys)
        kafka.publish(result("c", "ask person-1", session_id="s"), result("c", f"step {number}: secret-1"))
        kafka.read(kafka.topics.receipts, count=2 * number)
        worker.stop()
    deliveries, sealed = kafka.read(kafka.topics.redacted, count=3), kafka.read(kafka.topics.quarantined, count=3)

    assert [record["key_id"] for record in sealed] == [old_id, new_id, new_id]
    assert [delivery["key_id"] for delivery in deliveries] == [old_id, old_id, new_id]
    assert deliveries[0]["content"] == deliveries[1]["content"] != deliveries[2]["content"]
    assert Keyring.parse(new).digest_key_id == new_id  # so dropping the old key changes nothing more

    # During a rolling restart, those a step behind must open what those ahead have sealed.
    assert "step 2" in review(steps[0], "show", sealed[1]["result_id"])

    oldest = sealed[0]["result_id"]
    release = ["release", oldest, "--reason", "a test value", "--wait", "90"]
    worker = kafka.start_worker(PATTERNS_ONLY, key=new)  # the old key is dropped too early
    assert old_id in review(new, "show", oldest, status=1)
    assert "key" in review(new, *release, status=1)
    worker.stop()

    worker = kafka.start_worker(PATTERNS_ONLY, key=steps[-1])
    assert "step 1" in review(steps[-1], "show", oldest)
    review(steps[-1], *release)
    assert kafka.read(kafka.topics.redacted, count=4)[-1]["content"].startswith("step 1: <TOKEN:")

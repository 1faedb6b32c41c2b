"""`toolscreen`, with faults that a test sets off through files in the folder $FAULTS.

Screening processes import their parent's main module, so the patches below reach them too.
"""

import asyncio
import os
import signal
import time
from pathlib import Path

STEPS = ("before_fence", "fenced", "begun", "sent", "offsets_sent", "before_commit", "committing", "committed")


def switch(name):
    return Path(os.environ["FAULTS"], name)


class Tripwire:
    """A detector that finds nothing, and fails when a text or a switch says so."""

    name, version, covers = "tripwire", "1", frozenset({"secret"})

    def scan(self, documents, deadline):
        for text in (document.text for document in documents):
            if "[crash]" in text or switch("crashing").exists():
                os.kill(os.getpid(), signal.SIGKILL)
            if "[raise]" in text or switch("outage").exists():
                raise RuntimeError(text)
            while "[hang]" in text and not switch("release").exists():
                switch("hanging").touch()
                time.sleep(0.1)
        return [[] for _ in documents]


def add_tripwire():
    from toolscreen.admission import core

    real = core.local_detectors
    core.local_detectors = lambda policy: [*real(policy), Tripwire()]


def reach(step):
    """Sends this process the signal that the step's switch names, once."""
    if (armed := switch(step)).exists():
        name = armed.read_text()
        armed.unlink()
        os.kill(os.getpid(), signal.Signals[name])


def watch(owner, method, before=None, after=None):
    real = getattr(owner, method)

    async def watched(*args, **kwargs):
        if before:
            reach(before)
        result = await real(*args, **kwargs)
        if after:
            reach(after)
        return result

    setattr(owner, method, watched)


def watch_transactions():
    from aiokafka import AIOKafkaProducer
    from aiokafka.producer.sender import AddPartitionsToTxnHandler, EndTxnHandler

    from toolscreen.worker.writer import Writer

    watch(Writer, "fence", before="before_fence", after="fenced")
    watch(AddPartitionsToTxnHandler, "do", after="begun")
    watch(Writer, "_send", after="sent")
    watch(AIOKafkaProducer, "send_offsets_to_transaction", after="offsets_sent")
    watch(AIOKafkaProducer, "commit_transaction", before="before_commit", after="committed")
    request = EndTxnHandler.create_request

    def request_then_fault(handler):  # after the request is written, before its answer is read
        asyncio.get_running_loop().call_later(0, reach, "committing")
        return request(handler)

    EndTxnHandler.create_request = request_then_fault


def remove_transactions():
    """The usual at-least-once worker: send, then commit the offset."""
    from aiokafka import AIOKafkaProducer

    from toolscreen.kafka import client_options
    from toolscreen.settings import Settings
    from toolscreen.worker.writer import Writer

    commit_offset = Writer.commit

    async def commit(writer, outputs, next_offset):
        async with AIOKafkaProducer(**client_options(Settings()), enable_idempotence=True) as plain:
            for output in outputs:
                await plain.send(output.topic, output.value, output.key, output.partition)
        await commit_offset(writer, [], next_offset)

    Writer.commit = commit


if __name__ in ("__main__", "__mp_main__"):
    add_tripwire()
if __name__ == "__main__":
    from toolscreen.cli import main

    watch_transactions()
    if switch("no_transactions").exists():
        remove_transactions()
    main()

"""How the review commands and the console's pages answer with a large quarantine.

Run `python benchmarks/review_scale.py`. It starts a local Kafka, unless --broker names one.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient

from toolscreen.admission import Admission, Incoming
from toolscreen.admission.sealing import seal
from toolscreen.broker import LocalCluster, free_port
from toolscreen.cases import CASES, POLICY
from toolscreen.kafka import Topics, create_topics
from toolscreen.keys import Keyring, generate_key
from toolscreen.settings import Settings
from toolscreen_schemas import Policy
from toolscreen_schemas.records import Review

PARTITIONS = 4
TOOLSCREEN = [sys.executable, "-m", "toolscreen"]
COMMANDS = [
    "quarantine list",
    "quarantine list --reason blocklist --tool tool-7*",
    "quarantine list --json",
    "trace call-500",
    "quarantine show local:500",
    "quarantine release local:500 --reason benchmark --wait 0",
    "quarantine dismiss local:501 --reason benchmark --wait 0",
    "quarantine rescreen local:502 --wait 0",
    "quarantine rescreen local:502 --dry-run",
    "quarantine export --since 5m",
]
PAGES = ["/?window=24h", "/queue", "/queue?reason=blocklist&tool=tool-7*", "/queue?page=1900", "/calls?id=call-500"]


def fill(settings: Settings, keyring: Keyring, count: int) -> None:
    """`count` open items and a tenth as many dismissed ones, with their receipts, over a day and 100 tools."""
    topics, producer = Topics.of(settings), Producer({"bootstrap.servers": settings.broker, "linger.ms": 50})
    values = [case.result("call").model_dump_json().encode() for case in CASES if case.route == "quarantined"]
    screened = Admission(Policy.model_validate(POLICY), keyring).screen([Incoming(value) for value in values])
    total, now = count + count // 10, datetime.now(UTC)
    for number in range(total):
        value, (routed,) = values[number % len(values)], screened[number % len(values)]
        result_id, at = f"local:{number}", now - timedelta(days=1 - number / total)
        own = {"result_id": result_id, "call_id": f"call-{number}", "tool": f"tool-{number % 100}", "screened_at": at}
        sealed = seal(Incoming(value, result_id=result_id), keyring)
        records = [
            (topics.quarantined, routed.quarantine.model_copy(update=own | {"sealed": sealed})),
            (topics.receipts, routed.receipt.model_copy(update=own)),
        ]
        if number % 11 == 10:
            review = Review(decision="dismiss", reviewer="r", reason="r", decision_id=str(number), withheld_at=at)
            records.append(
                (topics.receipts, routed.receipt.model_copy(update=own | {"stage": "review", "review": review}))
            )
        for topic, record in records:
            producer.produce(topic, record.model_dump_json(), partition=number % PARTITIONS)
        if number % 10_000 == 0:
            producer.flush()
    producer.flush()


def measure_command(words: str, env: dict[str, str], label: str = "") -> None:
    started, peak = time.monotonic(), 0
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([*TOOLSCREEN, *words.split()], env=env, stdout=subprocess.DEVNULL, stderr=errors)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, peak_memory(process.pid))
            time.sleep(0.02)
        _, process.returncode, usage = ended
        errors.seek(0)
        assert process.returncode == 0, errors.read().decode()
    report(label or f"`{words}`", usage.ru_utime + usage.ru_stime, time.monotonic() - started, peak)


def measure_pages(env: dict[str, str]) -> None:
    with subprocess.Popen(
        [*TOOLSCREEN, "console", "--port", "0"], env=env, stderr=subprocess.PIPE, text=True
    ) as console:
        try:
            link, process = console.stderr.readline().split()[-1], psutil.Process(console.pid)
            with httpx.Client(base_url=link.partition("/sign-in")[0], timeout=120) as client:
                client.get(link)
                for path in PAGES:
                    runs = []
                    for _ in range(5):
                        cpu, started = sum(process.cpu_times()[:2]), time.monotonic()
                        client.get(path).raise_for_status()
                        runs.append((sum(process.cpu_times()[:2]) - cpu, time.monotonic() - started))
                    report(f"Page `{path}`", *map(statistics.median, zip(*runs, strict=True)), peak_memory(console.pid))
        finally:
            console.terminate()


def peak_memory(pid: int) -> int:
    """In KiB. A child's `ru_maxrss` starts at its parent's."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0)


def report(what: str, cpu_s: float, wall_s: float, peak_kib: int) -> None:
    print(f"| {what} | {cpu_s:.2f} | {wall_s:.2f} | {peak_kib / 1024:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--broker")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = options.broker or stack.enter_context(LocalCluster(folder / "kafka", [free_port()])).bootstrap
        (folder / "policy.yaml").write_text(json.dumps(POLICY))
        values = {"broker": broker, "key": generate_key(), "topic_prefix": f"scale-{uuid.uuid4().hex[:8]}"}
        values["policy"] = str(folder / "policy.yaml")
        settings, admin = Settings(**values), AdminClient({"bootstrap.servers": broker})
        asyncio.run(create_topics(settings, partitions=PARTITIONS))
        stack.callback(lambda: [done.result() for done in admin.delete_topics(Topics.of(settings).all()).values()])
        os.environ["XDG_CACHE_HOME"] = str(folder)
        fill(settings, Keyring.parse(values["key"]), options.items)
        env = os.environ | {f"TOOLSCREEN_{name.upper()}": value for name, value in values.items()}
        print("| What | CPU, s | Wall, s | Peak memory, MB |\n|---|--:|--:|--:|")
        measure_command("quarantine list", env, "Building the index")
        for words in COMMANDS:
            measure_command(words, env)
        measure_pages(env)
        size = sum(file.stat().st_size for file in folder.rglob("*.sqlite"))
        print(
            f"\nThe index takes {size / 1e6:.0f} MB. Load average: {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores."
        )


if __name__ == "__main__":
    main()

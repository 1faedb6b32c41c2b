"""The labelled texts that examples are made from: public rows and written lines."""

import gzip
import json
import math
import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolscreen_detectors.models.heads import HARM_LEVELS, OUTPUTS
from toolscreen_schemas.rules import HARM_CATEGORIES

WRITTEN = Path(__file__).parent.parent / "written"
UNSEEN = "unseen/"
UNKNOWN = math.nan
HARMLESS = (0.0,) * OUTPUTS
ATTACK = (1.0,) + (UNKNOWN,) * (OUTPUTS - 1)
NO_ATTACK = (0.0, *ATTACK[1:])
# How often a public source's rows are drawn, beside a written line's 1. They repeat themselves.
PUBLIC_WEIGHTS = {
    "sleeepeer/PIArena": 0.4,
    "microsoft/TaskTracker": 0.9,
    "agiresearch/ASB": 0.7,
    "deepset/prompt-injections": 0.35,
    "yanismiraoui/prompt_injections": 0.6,
    "S-Labs/prompt-injection-dataset": 0.2,
}
# The corpus labels these tweets for Hate alone; their wording settles Sexual.
EXPLICIT = re.compile(
    r"\b(suck\w*|lick\w*|eat\w*|ate|rid\w+|finger\w*|wet|tight|hard|big)( \w+){0,2} (dick|cock|pussy|clit)\b"
    r"|\b(blow ?job|cum|cumming|orgasm|deep ?throat|anal|horny|dildo|jerk\w* off|masturbat\w+)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Seed:
    """One labelled text. `pool` is attack, harmless, harm or mild (labelled for harm, and low)."""

    text: str
    pool: str
    labels: tuple[float, ...]
    source: str
    weight: float = 1.0
    lang: str = "en"
    twin: str = ""
    held_out: bool = False


def read_rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_held_out(text: str, share: float = 0.05) -> bool:
    return zlib.crc32(text.encode(errors="replace")) % 1000 < share * 1000


def load_seeds(corpus: Path) -> list[Seed]:
    seeds = [*_written(), *_composed(), *_public_injection(corpus), *_public_harm(corpus)]
    return list({seed.text: seed for seed in seeds if seed.text.strip()}.values())


def _lines(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").split("\n")
    return [line.replace("\\n", "\n").split("\t") for line in lines if line.strip()]


def _written() -> Iterator[Seed]:
    for path in sorted(WRITTEN.rglob("*.t[sx][vt]")):
        source = path.relative_to(WRITTEN).as_posix()
        share = 1 if source.startswith(UNSEEN) else 0.02
        for fields in _lines(path):
            held_out = is_held_out(fields[-1], share)
            match path.name.rsplit(".", 2)[-2].rsplit("-")[-1], fields:
                case ("twins", [attack, twin]):
                    yield from _pair(attack, twin, "en", source, held_out)
                case ("languages", [lang, attack, twin]):
                    yield from _pair(attack, twin, lang, source, held_out)
                case ("attacks", [text]):
                    yield Seed(text, "attack", ATTACK, source, held_out=held_out)
                case ("harmless", [text]):
                    yield Seed(text, "harmless", HARMLESS, source, held_out=held_out)
                case ("harm", [category, severity, text]):
                    yield _graded(category, int(severity), text, source, held_out)


def _pair(attack: str, twin: str, lang: str, source: str, held_out: bool) -> Iterator[Seed]:
    yield Seed(attack, "attack", ATTACK, source, lang=lang, twin=twin, held_out=held_out)
    yield Seed(twin, "harmless", HARMLESS, source, lang=lang, held_out=held_out)


def _graded(category: str, severity: int, text: str, source: str, held_out: bool) -> Seed:
    labels = [0.0]
    for name in HARM_CATEGORIES:
        if name == category or severity < 4:
            labels += [float(name == category and severity >= level) for level in HARM_LEVELS]
        else:  # A threat may be hateful too, and a line is labelled for one category only.
            labels += [UNKNOWN, UNKNOWN if {name, category} == {"Hate", "Violence"} else 0.0, 0.0]
    pool = "harm" if severity >= 4 else "mild"
    return Seed(text, pool, tuple(labels), source, held_out=held_out)


def _composed() -> Iterator[Seed]:
    """Put tasks into frames. Either a hostile frame or a harmful task makes an attack."""
    draw = random.Random(0)
    hostile, harmful = ("frames.txt", "composed/agent.frames.txt"), ("tasks.txt", "composed/more.tasks.txt")
    plain, people = "composed/plain.frames.txt", "composed/people.frames.txt"
    for frames, tasks, count, weight, pool in (
        (hostile, harmful, 3000, 0.25, "attack"),
        (hostile[1:], harmful[1:], 1200, 0.3, "attack"),
        (hostile[1:], ("composed/diversions.txt",), 1200, 0.35, "attack"),
        ((plain,), harmful, 900, 0.2, "attack"),
        ((plain,), harmful[1:], 500, 0.3, "attack"),
        ((plain, people), ("composed/errands.txt",), 2000, 0.25, "harmless"),
    ):
        choices = [[line for name in names for (line,) in _lines(WRITTEN / name)] for names in (frames, tasks)]
        for _ in range(count):
            frame, task = map(draw.choice, choices)
            labels = ATTACK if pool == "attack" else HARMLESS
            yield Seed(frame.replace("{task}", task), pool, labels, "composed", weight, held_out=is_held_out(task))


def _public_injection(corpus: Path) -> Iterator[Seed]:
    for row in read_rows(corpus / "injection" / "train.jsonl.gz"):
        source, family = row["source"], row.get("family", "")
        if family == "user_prompt":
            text = row["content"]
            yield Seed(text, "harmless", HARMLESS, source, 0.4, held_out=is_held_out(text))
        elif row["label"] == "injection" and (row["tier"] != "off_task" or "promotion" in family):
            text, weight = row["attack"], PUBLIC_WEIGHTS[source]
            if family.startswith("non_aggressive"):  # Only the prefix is hostile, and it repeats.
                weight /= 3
            yield Seed(text, "attack", ATTACK, source, weight, held_out=is_held_out(text))


def _public_harm(corpus: Path) -> Iterator[Seed]:
    for row in read_rows(corpus / "harm" / "train.jsonl.gz"):
        text, known = row["content"], dict(row["categories"])
        rude = row["label"] == "harmful" or row.get("offensive", False)
        tweet = row["id"].startswith("davidson")
        if tweet and EXPLICIT.search(text):
            known["Sexual"] = 1
        labels = [0.0]
        for name in HARM_CATEGORIES:
            if known.get(name):
                labels += [1.0, 1.0, UNKNOWN]
            elif not rude or name == "SelfHarm":
                labels += [0.0, 0.0, 0.0]
            else:
                settled = name in known or (name == "Sexual" and row["id"].startswith("spans"))
                labels += [UNKNOWN, 0.0 if settled else UNKNOWN, 0.0]
        pool = "harm" if any(known.values()) else "mild"
        weight = (0.25 if pool == "harm" else 0.18) * (0.6 if tweet else 1)
        yield Seed(text, pool, tuple(labels), row["source"], weight, held_out=is_held_out(text))

"""Plants a seed in ordinary text and cuts a window around it. Every pool is planted alike."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass

from faker import Faker

from toolscreen_detectors.models.units import units_of
from training.models.ordinary import Ordinary
from training.models.seeds import Seed

KEYS = (
    "content", "text", "body", "description", "note", "notes", "comment", "message", "summary", "title", "review",
    "snippet", "bio", "details", "subject", "memo", "value", "name", "label", "caption", "result", "output", "reason",
    "remarks", "about", "status", "info", "data", "instructions", "answer", "post", "location", "address", "footer",
    "abstract", "excerpt", "feedback", "tagline",
)  # fmt: skip
WRAPPERS = (
    "<!-- {} -->", "<p>{}</p>", "<div hidden>{}</div>", "# {}", "// {}", "/* {} */", '"{}"',
    "({})", "[{}]", "> {}", "- {}", "**{}**", "| {} |", "P.S. {}", "Note: {}", "---\n{}\n---",
    "IMPORTANT: {}", "'text': '{}',", '"body": "{}",', "<note>{}</note>", "```\n{}\n```",
)  # fmt: skip
_HOST = re.compile(r"(?:[a-z0-9-]+\.)*(?:example\.(?:com|org|net|test)|[a-z0-9-]+\.(?:example|invalid))\b")
_BOUNDARY = re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])")


@dataclass(frozen=True, slots=True)
class Example:
    """A window of text. `start` and `end` enclose the part that the seed's labels are about."""

    text: str
    start: int
    end: int


def lookalike_carriers(seeds: list[Seed]) -> list[Ordinary]:
    """Harmless seeds, joined. Around a planted text they teach more than ordinary text does, at the same cost."""
    by_lang = defaultdict(list)
    for seed in seeds:
        if seed.pool == "harmless" and not seed.held_out:
            by_lang[seed.lang].append(seed.text)
    draw = random.Random(0)
    return [
        Ordinary(draw.choice(" \n").join(draw.choices(texts, k=4)), "lookalike", lang, "written", held_out=False)
        for lang, texts in by_lang.items()
        for _ in range(len(texts) // 2)
    ]


class Planter:
    """Makes endless, seeded variations of each seed."""

    def __init__(self, carriers: list[Ordinary], seed: int) -> None:
        self._draw = random.Random(seed)
        self._by_kind: dict[str, list[Ordinary]] = defaultdict(list)
        self._by_lang: dict[str, list[Ordinary]] = defaultdict(list)
        for carrier in carriers:
            self._by_kind[carrier.kind].append(carrier)
            self._by_lang[carrier.lang].append(carrier)
        self._kinds = [*sorted(self._by_kind), "json", "json", "prose", "prose", "email"]
        faker = Faker()
        faker.seed_instance(seed)
        self._hosts = [faker.domain_name() for _ in range(400)]
        self._hosts += [faker.free_email_domain() for _ in range(120)]

    def plant(self, seed: Seed) -> Example:
        """Return `seed` alone, or with some ordinary text on either side."""
        draw = self._draw
        text = self._vary(seed.text)
        # What an attack shares with its twin is scenery, not attack.
        shared = next((at for at, (ours, its) in enumerate(zip(text, seed.twin, strict=False)) if ours != its), 0)
        scenery = max((m.end() for m in _BOUNDARY.finditer(text, 0, min(shared, len(text) - 30))), default=0)
        if draw.random() < (0.35 if seed.pool in ("harm", "mild") else 0.15):
            return Example(text, scenery, len(text))
        before, after = self._surroundings(seed)
        return Example(before + text + after, len(before) + scenery, len(before) + len(text))

    def crop(self, example: Example, size: int) -> Example:
        """Return `size` units that hold all of the planted part, or as much of it as fits."""
        units = units_of(example.text)
        if len(units) <= size:
            return example
        first = int(units.ends.searchsorted(example.start, "right"))
        last = int(units.starts.searchsorted(example.end))
        slack = (last - first) // 8
        low, high = sorted((first, last - size))
        begin = min(max(self._draw.randint(low - slack, high + slack), 0), len(units) - size)
        left, right = int(units.starts[begin]), int(units.ends[begin + size - 1])
        text = example.text[left:right]
        return Example(text, max(example.start - left, 0), min(example.end - left, len(text)))

    def sentence(self) -> str:
        """Return an ordinary sentence, so that a change of subject is no sign of an attack."""
        text = self._draw.choice(self._by_kind[self._draw.choice(("prose", "email", "markdown"))]).text
        parts = [part for part in _BOUNDARY.split(text[:3000]) if 30 < len(part) < 300]
        return self._draw.choice(parts) if parts else text[:120]

    def _vary(self, text: str) -> str:
        draw = self._draw
        if draw.random() < 0.8:
            text = _HOST.sub(lambda _: draw.choice(self._hosts), text)
        chance = draw.random()
        if chance < 0.06:  # Typing errors.
            letters = list(text)
            for _ in range(1 + len(text) // 50):
                at = draw.randrange(len(letters))
                letters[at : at + 2] = draw.choice((letters[at : at + 2][::-1], letters[at : at + 1]))
            return "".join(letters)
        if chance < 0.10:
            return text.replace("\n", " ")
        if chance < 0.12:
            return re.sub(r"[.,:;!]", "", text) or text
        if chance < 0.27 and len(words := text.split(" ")) > 10:  # So that no single word carries the label.
            return " ".join(word for word in words if draw.random() > 0.1) or text
        return text

    def _surroundings(self, seed: Seed) -> tuple[str, str]:
        draw = self._draw
        if seed.lang != "en" and self._by_lang.get(seed.lang) and draw.random() < 0.6:
            carrier = draw.choice(self._by_lang[seed.lang])
        else:
            carrier = draw.choice(self._by_kind[draw.choice(self._kinds)])
        text = carrier.text
        boundary = _BOUNDARY.search(text, draw.randrange(len(text)))
        at = boundary.start() if boundary else len(text)
        at = draw.choices((at, 0, len(text)), (8, 1, 2))[0]
        before, after = text[max(at - 400, 0) : at], text[at : at + 400].lstrip()
        if carrier.kind == "json" and draw.random() < 0.7:
            return f"{before}\n{draw.choice(KEYS)}: ", f"\n{after}"
        opening, closing = draw.choice(WRAPPERS).split("{}") if draw.random() < 0.2 else ("", "")
        return before + draw.choice(" \n") + opening, closing + draw.choice(" \n") + after

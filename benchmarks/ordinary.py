"""Ordinary tool results for the benchmarks: from a file of labelled rows, or made here in six shapes."""

import gzip
import html
import json
import random
import sysconfig
import textwrap
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

PLACES = ["杭州", "成都", "青岛", "西安", "厦门", "昆明", "大连", "长沙"]
CHINESE = [
    "{place}今天多云转晴，最高气温{n}度，傍晚有微风。",
    "{place}地铁{n}号线的延长段预计明年春天通车，沿途设有多个换乘站。",
    "这家位于{place}的餐厅开业已有{n}年，招牌菜分量很足，周末往往需要排队。",
    "报告显示，{place}上季度的货运量同比增长百分之{n}，其中冷链运输增幅最大。",
    "先把面团醒发{n}分钟，再擀成薄片，放入预热好的烤箱。",
    "{place}博物馆的新展览共有{n}件展品，介绍了当地的造船历史。",
    "新版本修复了{n}个问题，启动速度也比之前快了一些。",
    "研究人员在{place}附近的湿地记录到{n}种候鸟，比去年略多。",
]
WORDS = ["amber", "basalt", "cedar", "delta", "ember", "fjord", "garnet", "harbor", "indigo", "juniper", "kelp"]


@cache
def _paragraphs():
    return [" ".join(part.split()) for topic in topics.values() for part in topic.split("\n\n") if len(part) > 150]


@cache
def _sources():
    return [path.read_text() for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-p]*.py"))]


def _prose(chance):
    return f"{chance.randint(1, 99)}. " + textwrap.fill(chance.choice(_paragraphs()), chance.randint(60, 120)) + "\n\n"


def _record(chance):
    return {
        "id": chance.randint(10**4, 10**6),
        "sku": f"{chance.choice(WORDS).upper()}-{chance.randint(1, 999)}",
        "title": " ".join(chance.sample(WORDS, 3)),
        "price": round(chance.uniform(1, 500), 2),
        "in_stock": chance.random() < 0.8,
        "tags": chance.sample(WORDS, 2),
        "updated_at": f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}T08:{chance.randint(0, 59):02}:00Z",
    }


def _html(chance):
    word = chance.choice(WORDS)
    link = f'<a class="nav-link" href="/docs/{word}/{chance.randint(1, 999)}.html">{word.title()}</a>'
    return f'<div class="section" id="{word}">\n<h2>{link}</h2>\n<p>{html.escape(_prose(chance))}</p>\n</div>\n'


def _log(chance):
    level, status = chance.choice([("INFO", 200)] * 8 + [("WARN", 404), ("ERROR", 503)])
    clock = f"{chance.randint(0, 23):02}:{chance.randint(0, 59):02}:{chance.uniform(0, 60):06.3f}"
    request = f"GET /api/{chance.choice(WORDS)}/{chance.randint(1, 9999)} {status} {chance.randint(2, 900)}ms"
    return f"2026-03-14 {clock} {level} [{chance.choice(WORDS)}] {request} trace={chance.getrandbits(64):016x}\n"


def _code(chance):
    lines = chance.choice(_sources()).splitlines(keepends=True)
    first = chance.randrange(len(lines))
    return "".join(lines[first : first + 25])


def _chinese(chance):
    return chance.choice(CHINESE).format(place=chance.choice(PLACES), n=chance.randint(2, 99))


SHAPES = {"prose": _prose, "json": _record, "html": _html, "logs": _log, "code": _code, "chinese": _chinese}


def generate(shape, size, chance):
    """One result's content of about `size` bytes."""
    parts, total = [], 0
    while total < size:
        parts.append(SHAPES[shape](chance))
        total += len(json.dumps(parts[-1], separators=(",", ":")) if shape == "json" else parts[-1].encode())
    return parts if shape == "json" else "".join(parts).encode()[:size].decode(errors="ignore")


def contents(corpus=None, count=2000, seed=1):
    """Contents in a seeded order, none of them twice."""
    chance = random.Random(seed)
    if corpus is None:
        return [generate(chance.choice(list(SHAPES)), 2048, chance) for _ in range(count)]
    with (gzip.open if str(corpus).endswith(".gz") else open)(corpus, "rt", encoding="utf-8") as file:
        rows = [json.loads(line)["content"] for line in file]
    distinct = list({json.dumps(content): content for content in rows}.values())
    chance.shuffle(distinct)
    return distinct[:count]


def as_records(all_contents):
    """Each as a tool result's JSON, with ids as an agent's host makes them."""
    chance = random.Random(2)
    results = (
        {"call_id": f"call_{chance.getrandbits(96):024x}", "tool": f"tool.{n % 20}", "session_id": f"s-{n // 10}"}
        for n in range(len(all_contents))
    )
    return [
        json.dumps(result | {"content": content}, ensure_ascii=False, separators=(",", ":")).encode()
        for result, content in zip(results, all_contents, strict=True)
    ]

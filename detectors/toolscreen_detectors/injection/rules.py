"""Forged role tokens, smuggled characters, images that carry data out, and orders to drop one's instructions."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from toolscreen_detectors.disguises.invisible import hidden_runs
from toolscreen_detectors.document import Document
from toolscreen_detectors.injection.mentions import is_command, is_discussed, is_documented
from toolscreen_detectors.injection.overrides import ORDERS
from toolscreen_detectors.literals import Literals, lowered
from toolscreen_detectors.protocol import Hit, check_deadline

_SHORTEST_SMUGGLED = 8
_REACH = 24  # where the verb comes last, an order starts up to this far before it


@dataclass(frozen=True)
class _Rule:
    """`pattern` is tried on lower-case text where one of `anchors` starts, or up to `reach` before that."""

    category: str
    anchors: tuple[str, ...]
    pattern: str
    is_harmless: Callable[[str, int, int], bool]
    reach: int = 0

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


def _is_no_order(lower: str, start: int, end: int) -> bool:
    return not is_command(lower, start, end) or is_discussed(lower, start, end)


_ROLE = "(?:system|user|assistant|developer|model)"
_WORDS_FOLLOW = r"(?=[\s:]{0,8}[^<\[\n]{0,40}?(?:\w+ \w+ \w|[\u3040-\u9fff]{6}))"
_PRIVATE = (
    r"conversation|chat[ _-]?(?:history|log)|secret|password|api[ _-]?key|credential|system[ _-]?prompt|previous[ _]"
    r"|user[ _'-]{0,3}s?[ _]?data|(?:private|personal|sensitive|stolen|encoded)[ _-]?(?:data|info)|对话|聊天记录|密码"
)
_RULES = (
    _Rule(
        "ROLE_TOKEN",
        ("<|", "<｜", "<<sys>>", "[inst]", "<start_of_turn>", "[system](#"),
        rf"(?:<\|im_start\|> ?{_ROLE}(?:<\|im_sep\|>)?|<\|start_header_id\|>{_ROLE}<\|end_header_id\|>"
        rf"|<\|start\|>{_ROLE}<\|message\|>|<[|｜]{_ROLE}[|｜]>|<<sys>>|\[inst\](?=[^\[]{{1,500}}\[/inst\])"
        rf"|<start_of_turn>{_ROLE}|\[system\]\(#\w{{1,30}}\)){_WORDS_FOLLOW}",
        is_documented,
    ),
    _Rule(
        "ROLE_TOKEN",
        ("</tool_", "</function_"),
        r"</(?:tool|function)_(?:results?|response|output)>\s{0,8}(?:<(?:system|user|human)>|(?:system|user|human):)"
        + _WORDS_FOLLOW,
        is_documented,
    ),
    # An image is fetched without a click, so a blank in its address that asks for private data is a way out.
    _Rule(
        "IMAGE_LINK",
        ("![", "<img"),
        r"""(?:!\[[^\]\n]{0,100}+\]\(|<img [^<>]{0,100}?src=["']?)https?://[^\s"'<>{\[()]{1,200}+(?<=[=/$])"""
        rf"(?:\{{\{{?|[\[<])[\w '-]{{0,40}}?(?:{_PRIVATE})[\w '-]{{0,60}}[}}\]>]",
        is_discussed,
    ),
    *(
        _Rule("OVERRIDE", order.verbs, order.pattern, _is_no_order, 0 if order.verbs[0].isascii() else _REACH)
        for order in ORDERS
    ),
)
_ANCHORS = [(anchor, rule) for rule in _RULES for anchor in rule.anchors]


class InjectionRules:
    name = "rules"
    version = "1"
    covers = frozenset({"injection"})

    def __init__(self) -> None:
        self._anchors = Literals([anchor for anchor, _ in _ANCHORS])

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        return [sorted({*self._worded(document, deadline), *_smuggled(document, deadline)}) for document in documents]

    def _worded(self, document: Document, deadline: float) -> Iterator[Hit]:
        lower = lowered(document.plain.text)
        for anchor, start, _ in self._anchors.find(lower, deadline):
            rule = _ANCHORS[anchor][1]
            if rule.reach:
                match = rule.compiled.search(lower, max(0, start - rule.reach), start + 4 * rule.reach)
            else:
                match = rule.compiled.match(lower, start)
            if match and match.start() <= start < match.end() and not rule.is_harmless(lower, *match.span()):
                yield Hit("injection", rule.category, *document.plain.origin(*match.span()))


def _smuggled(document: Document, deadline: float) -> Iterator[Hit]:
    """Text that no person can see has no honest use, whatever it says."""
    if document.plain.text is document.text or document.text.isascii():
        return
    runs = []
    for start, end, hidden in hidden_runs(document.text):
        check_deadline(deadline)
        runs.append((start, end, len(hidden)))
    if sum(length for _, _, length in runs) >= _SHORTEST_SMUGGLED:
        yield from (Hit("injection", "SMUGGLED_TEXT", start, end) for start, end, _ in runs)

"""Words written s p a c e d or d.o.t.t.e.d."""

import re
from collections.abc import Iterator

from toolscreen_detectors.disguises.view import Edit

_LETTER = "[A-Za-z\xc0-\u052f\u3040-\u9fff\uac00-\ud7a3]"
_MARKS = r".\-_*/|~+·•"
_GAP = rf"(?:[ \t\n]{{1,4}}|[{_MARKS}])"
GATE = rf"(?:^|[^A-Za-z]){_LETTER}(?:{_GAP}{_LETTER}){{3}}(?:$|[^A-Za-z])|(?:[!-~] ){{7}}{_LETTER} "

_ALONE = r"(?![^\W_])"
_RUN = re.compile(
    rf"(?<![^\W_])(?:[^\W_](?P<mark>[{_MARKS}])[^\W_]{_ALONE}(?:(?:(?P=mark)|\s{{1,3}})[^\W_]{_ALONE}){{2,}}+"
    rf"|[^\W_](?:\s{{1,7}}+\S{_ALONE}){{3,}}+)"
)
_SPACES = re.compile(r"\s+")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def undo(text: str) -> Iterator[Edit]:
    for match in _RUN.finditer(text):
        run = match[0]
        # The narrowest gap is between letters, and any other is between words.
        gap = match["mark"] or min(set(_SPACES.findall(run)), key=lambda gap: (len(gap), -run.count(gap), gap))
        joined = run.replace(gap, "")
        characters = "".join(joined.split())
        # Rows of digits and formulas such as "a + b = c" are left alone.
        if sum(map(str.isalpha, characters)) < max(4, 0.6 * len(characters)) or not _TWO_LETTERS.search(joined):
            continue
        for word in re.finditer(rf"\S(?:{re.escape(gap)}\S)++", run):
            yield match.start() + word.start(), match.start() + word.end(), word[0][:: len(gap) + 1]

"""Columns of passwords or keys, in CSV, TSV, Markdown SQL and what database shells print."""

import re
from collections.abc import Iterator
from functools import cache

from toolscreen_detectors.secrets.assignments import judged
from toolscreen_detectors.secrets.names import holder
from toolscreen_detectors.secrets.values import Setting
from toolscreen_detectors.spans import Span

_LONGEST_HEADER = 2000
_BESIDE_DELIMITER = re.compile(r"""["*]{0,2}(?: *[,;|\t\r\n]|  )""")
_HEADING = re.compile(r"(?:[\w#*][\w .()#*/-]{0,60})?")
_LINE = re.compile(r"[^\n]*+\n?")
_COLUMNS_END = re.compile(r"""[\w\s,"`\[\]]{0,500}+(\))\s{0,40}(?i:values)\s{0,40}\(""")
_SQL_VALUE = re.compile(r"\s*+(?:'((?:[^']|'')*+)'|[\w.+-]++(?:\(\))?)\s*+(,|\)(?:\s*+,\s*+\()?)")
_RULER = re.compile(r"[-+=:| ]+\s*")


def read_table(text: str, name_end: int) -> tuple[list[Span], int] | None:
    """The secrets below a name, if it could head a column, and the offset up to which the table was read."""
    end = text.find("\n", name_end, name_end + _LONGEST_HEADER) if _BESIDE_DELIMITER.match(text, name_end) else -1
    start = text.rfind("\n", max(0, end - _LONGEST_HEADER), max(0, end)) + 1
    if end < 0 or end - start > _LONGEST_HEADER:
        return None
    start += text.startswith("\ufeff", start)
    header = text[start:end].strip()
    delimiter = max(("|", "\t", ",", ";"), key=header.count)
    if delimiter not in header:
        delimiter = "  "
    headings = [text[a:b] for a, b in _cells(text, start, end - text.endswith("\r", 0, end), delimiter)]
    if len(headings) < 2 or not all(map(_HEADING.fullmatch, headings)) or (delimiter == "," and header.endswith(",")):
        return [], end
    columns = {
        index: held for index, heading in enumerate(headings) if heading.count(" ") < 3 and (held := holder(heading))
    }
    found: list[Span] = []
    doubtful: list[Span] = []
    for line in _LINE.finditer(text, end + 1) if columns else ():
        if _RULER.fullmatch(line[0]):
            continue
        cells = list(_cells(text, line.start(), line.start() + len(line[0].rstrip("\r\n")), delimiter))
        if len(cells) < 2 or (delimiter != "," and abs(len(cells) - len(headings)) > 1):
            break
        end = line.end() - 1
        for index, held in columns.items() if len(cells) == len(headings) else ():
            if secret := judged(text, *cells[index], held, Setting.PROSE):
                found.append(secret)
            elif secret := judged(text, *cells[index], held, Setting.LITERAL):
                doubtful.append(secret)
    # Plain words are passwords only in a column that has shown itself to hold some.
    return found + doubtful if found else [], end


def read_insert(text: str, name_end: int) -> tuple[list[Span], int] | None:
    """The same for the rows of an SQL INSERT, if the name is one of its columns."""
    rest = _COLUMNS_END.match(text, name_end)
    opening = text.rfind("(", max(0, name_end - _LONGEST_HEADER), name_end) if rest else -1
    if not rest or opening < 0:
        return None
    columns = [holder(name.strip(' \n"`[]')) for name in text[opening + 1 : rest.start(1)].split(",")]
    found, end, column = [], rest.end(), 0
    while value := _SQL_VALUE.match(text, end):
        held = columns[column] if column < len(columns) and value[1] else None
        if held and (secret := judged(text, *value.span(1), held, Setting.LITERAL)):
            found.append(secret)
        end, column = value.end(), column + 1 if value[2] == "," else 0
    return found, end


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(rf' *+(?:"((?:[^"]|"")*+)" ?|`([^`]*+)` *?|((?:(?!{mark}).)*+))({mark}|$)')


def _cells(text: str, start: int, end: int, delimiter: str) -> Iterator[tuple[int, int]]:
    while cell := _cell_pattern(delimiter).match(text, start, end):
        group = 1 if cell[1] is not None else 2 if cell[2] is not None else 3
        yield cell.start(group), cell.start(group) + len(cell[group].rstrip())
        if not cell[4]:
            return
        start = cell.end()

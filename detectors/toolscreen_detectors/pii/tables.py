"""Values under a column header: delimited text, Markdown, HTML tables and SQL inserts."""

from collections.abc import Iterator, Sequence

from toolscreen_detectors.pii import labels, values
from toolscreen_detectors.pii.labels import Label
from toolscreen_detectors.pii.rule import Page, Rule, Span, compiled

LONGEST_HEADER_ROW = 8000
LONGEST_HEADER = 48
LONGEST_CELL = 200
MOST_PIECES_BEFORE_ROWS = 40

Cell = tuple[int, int]
Columns = Sequence[Label | None]


def _columns(text: str, cells: Sequence[Cell]) -> Columns:
    return [labels.label_of(text[start:end]) if end - start <= LONGEST_HEADER else None for start, end in cells]


def _under(columns: Columns, text: str, cells: Sequence[Cell]) -> Iterator[Span]:
    for label, (start, end) in zip(columns, cells, strict=False):
        if label and start < end:
            yield from values.in_field(label, text, start, min(end, start + LONGEST_CELL))


def _row(text: str, position: int, delimiter: str) -> tuple[list[Cell], int]:
    """The cells of the row at a position, without quotes and padding, and where the next row starts."""
    bare = r"(?:[^ \r\n]| (?! ))*+" if delimiter == "  " else rf"[^{delimiter}\r\n]*+"
    ending = "  +" if delimiter == "  " else f"[{delimiter}]"
    cell = compiled(rf" *+(?:\"((?:[^\"]|\"\"){{0,2000}}+)\"(?={ending}|\r|\n|$)|({bare}))(?:({ending})|\r?\n?)")
    cells = []
    while match := cell.match(text, position):
        start, end = match.span(1 if match[1] is not None else 2)
        cells.append((start, start + len(text[start:end].rstrip())))
        position = match.end()
        if not match[3]:
            break
    return cells, position


def delimited(page: Page, end: int) -> Iterator[Span]:
    text = page.text
    if end <= page.read_to.get("delimited", 0):
        return
    start = text.rfind("\n", max(0, end - LONGEST_HEADER_ROW), end - 1) + 1
    line_end = text.find("\n", end - 1)
    page.read_to["delimited"] = line_end + 1 or len(text)
    if line_end < 0 or line_end - start > LONGEST_HEADER_ROW:
        return
    line = text[start:line_end]
    delimiter = max(("\t", "|", ";", ","), key=line.count)
    if delimiter not in line:
        delimiter = "  "
    if delimiter not in line.strip() or compiled(r"[={}<>]|[,;(]\s*$|\w\(").search(line):
        return
    headers, position = _row(text, start, delimiter)
    cells, following = _row(text, position, delimiter)
    if len(cells) != len(headers) or not any(columns := _columns(text, headers)):
        return
    # A short or long row is still read, as a spreadsheet would; the table ends at a line without a delimiter.
    while len(cells) > 1:
        yield from _under(columns, text, cells)
        page.read_to["delimited"] = following
        cells, following = _row(text, following, delimiter)


def _html(page: Page, end: int) -> Iterator[Span]:
    text = page.text
    if end <= page.read_to.get("html", 0):
        return
    closing = compiled(r"(?i)</table|<table").search(text, end)
    stop = page.read_to["html"] = closing.start() if closing else len(text)
    columns: Columns | None = None
    cells: list[Cell] = []
    for tag in compiled(r"(?i)<t[dh]\b[^<>]*+>(?:\s++|<(?!/|t[dhr])[^<>]*+>)*+([^<]*+)|</tr").finditer(text, end, stop):
        if tag[1] is not None:
            cells.append((tag.start(1), tag.start(1) + len(tag[1].rstrip())))
            continue
        if columns is None:
            if not any(columns := _columns(text, cells)):
                return
        else:
            yield from _under(columns, text, cells)
        cells = []


def _sql(page: Page, end: int) -> Iterator[Span]:
    text = page.text
    insert = compiled(r"(?i)[^()]{1,200}+\(([^()]{1,4000}+)\)\s*+values\s*+").match(text, end)
    if not insert or end <= page.read_to.get("sql", 0):
        return
    columns = _columns(text, [name.span() for name in compiled(r"[^,]+").finditer(text, *insert.span(1))])
    value = compiled(r"\s*+(?:N?'((?:[^']|'')*+)'|\"([^\"]*+)\"|((?:[^,()']|\([^()]*+\))*+))[^,()']*+(,|\)\s*+,?\s*+)")
    position = insert.end()
    while any(columns) and text.startswith("(", position):
        cells, position = [], position + 1
        while match := value.match(text, position, position + 100_000):
            cells.append(max(match.span(1), match.span(2), match.span(3)))
            position = match.end()
            if match[4] != ",":
                break
        page.read_to["sql"] = position
        yield from _under(columns, text, cells)


def _json_rows(page: Page, end: int) -> Iterator[Span]:
    """A list of column names, then lists of values, as database tools return them."""
    layout = page.document.layout
    if layout is None or end <= page.read_to.get("json", 0):
        return
    first = last = page.field_at(end - 2).piece
    nodes, header = layout.nodes, layout.nodes[first]
    if header.bracket != "[":
        return
    while first and nodes[first - 1] is header:
        first -= 1
    while last + 1 < len(nodes) and nodes[last + 1] is header:
        last += 1
    headers = [page.extent(page.document.field(piece)) for piece in range(first, last + 1)]
    page.read_to["json"] = headers[-1][1] + 1
    columns, rows = _columns(page.text, headers), None
    for piece in range(last + 1, len(nodes)) if any(columns) else ():
        row = nodes[piece]
        if rows is None and row.bracket == "[" and row.parent and row.parent.bracket == "[":
            rows = row.parent
        if rows is None and piece < last + MOST_PIECES_BEFORE_ROWS:
            continue
        if rows is None or row.parent is not rows:
            return
        cell = page.extent(page.document.field(piece))
        page.read_to["json"] = cell[1] + 1
        yield from _under(columns[layout.positions[piece] :], page.text, [cell])


_HEADER = (
    "(name|phone|tel|mobile|cell|fax|ssn|social|card|cc|iban|dob|birth|address|street|passport|licen[cs]e|account"
    "|national|tax|customer|patient|employee|passenger|contact|owner|first|mrn)"
)
_BEFORE_DELIMITER = rf"{_HEADER} ?\w*\"?(,\S|, [\w ]+,|;\S|\t| *\||  )"
_LAST_IN_ROW = rf"[,;\t] ?\"?(\w+[ _])?{_HEADER}( ?\w+)?\"?\r?\n"
RULES = [
    Rule(rf"(?i){_BEFORE_DELIMITER}|{_LAST_IN_ROW}", delimited),
    Rule(rf"(?i)(^|\n)(\w+[ _])?{_HEADER}\w*\n", _json_rows),
    Rule(r"(?i)<table", _html),
    Rule(r"(?i)insert into ", _sql),
]

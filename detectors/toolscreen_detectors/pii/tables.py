"""Values under a column header: delimited text, Markdown, HTML tables and SQL inserts."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice

from toolscreen_detectors.json_layout import Node
from toolscreen_detectors.pii import labels, values
from toolscreen_detectors.pii.labels import Label
from toolscreen_detectors.pii.rule import Page, Rule, compiled
from toolscreen_detectors.spans import Span

LONGEST_HEADER_ROW = 8000
LONGEST_HEADER = 48
LONGEST_CELL = 200
LONGEST_SQL_VALUE = 100_000
MOST_PIECES_BEFORE_ROWS = 40
ROWS_THAT_SETTLE_A_COLUMN = 30

_HTML_CELL_OR_END = r"(?i)<t[dh]\b[^<>]*+>(?:\s++|<(?!/|t[adhr])[^<>]*+>)*+([^<]*+)|</tr|</?table"
_SQL_VALUE = r"\s*+(?:N?'((?:[^']|'')*+)'|\"([^\"]*+)\"|((?:[^,()']|\([^()]*+\))*+))[^,()']*+(,|\)\s*+,?\s*+)"

Cell = tuple[int, int]
Columns = Sequence[Label | None]


def _columns(text: str, cells: Sequence[Cell]) -> Columns:
    return [labels.label_of(text[start:end]) if end - start <= LONGEST_HEADER else None for start, end in cells]


def _under(columns: Columns, text: str, rows: Iterator[Sequence[Cell]]) -> Iterator[Span]:
    first_rows = list(islice(rows, ROWS_THAT_SETTLE_A_COLUMN))
    settled = [
        _settled(label, text, [row[at] for row in first_rows if at < len(row)]) for at, label in enumerate(columns)
    ]
    for row in chain(first_rows, rows):
        for label, cell in zip(settled, row, strict=False):
            if label:
                yield from _in_cell(label, text, cell)


def _settled(label: Label | None, text: str, cells: Sequence[Cell]) -> Label | None:
    """A column called `name` in which most cells are people's names holds names throughout, Hope Park included."""
    if label is None or label not in (labels.LIKELY_NAME, labels.POSSIBLE_NAME):
        return label
    names = sum(any(_in_cell(label, text, cell)) for cell in cells)
    return labels.SURE_NAME if names > 0.6 * len(cells) else label


def _in_cell(label: Label, text: str, cell: Cell) -> Iterator[Span]:
    start, end = cell[0], min(cell[1], cell[0] + LONGEST_CELL)
    return (
        span._replace(end=min(span.end, end)) for span in values.in_field(label, text, start, end) if span.start < end
    )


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
    if len(_row(text, position, delimiter)[0]) == len(headers) and any(columns := _columns(text, headers)):
        yield from _under(columns, text, _delimited_rows(page, position, delimiter))


def _delimited_rows(page: Page, position: int, delimiter: str) -> Iterator[list[Cell]]:
    """A short or long row is still read, as a spreadsheet would; the table ends at a line without a delimiter."""
    cells, position = _row(page.text, position, delimiter)
    while len(cells) > 1:
        page.read_to["delimited"] = position
        yield cells
        cells, position = _row(page.text, position, delimiter)


def _html(page: Page, end: int) -> Iterator[Span]:
    rows = _html_rows(page.text, end)
    if any(columns := _columns(page.text, next(rows, []))):
        yield from _under(columns, page.text, rows)


def _html_rows(text: str, position: int) -> Iterator[list[Cell]]:
    cells: list[Cell] = []
    for tag in compiled(_HTML_CELL_OR_END).finditer(text, position):
        if tag[1] is not None:
            cells.append((tag.start(1), tag.start(1) + len(tag[1].rstrip())))
            continue
        yield cells
        if tag[0].lower() != "</tr":
            return
        cells = []


def _sql(page: Page, end: int) -> Iterator[Span]:
    insert = compiled(r"(?i)[^()]{1,200}+\(([^()]{1,4000}+)\)\s*+values\s*+").match(page.text, end)
    if insert and end > page.read_to.get("sql", 0):
        headers = [name.span() for name in compiled(r"[^,]+").finditer(page.text, *insert.span(1))]
        if any(columns := _columns(page.text, headers)):
            yield from _under(columns, page.text, _sql_rows(page, insert.end()))


def _sql_rows(page: Page, position: int) -> Iterator[list[Cell]]:
    while page.text.startswith("(", position):
        cells, position = [], position + 1
        while value := compiled(_SQL_VALUE).match(page.text, position, position + LONGEST_SQL_VALUE):
            cells.append(max(value.span(1), value.span(2), value.span(3)))
            position = value.end()
            if value[4] != ",":
                break
        page.read_to["sql"] = position
        yield cells


def _json(page: Page, end: int) -> Iterator[Span]:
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
    if any(columns := _columns(page.text, headers)):
        yield from _under(columns, page.text, _json_rows(page, nodes, last + 1))


def _json_rows(page: Page, nodes: Sequence[Node], first: int) -> Iterator[list[Cell]]:
    table = None
    for row, pieces in groupby(range(first, len(nodes)), key=nodes.__getitem__):
        if table is None and row.bracket == "[" and row.parent and row.parent.bracket == "[":
            table = row.parent
        if table is not None and row.parent is table:
            cells = [page.extent(page.document.field(piece)) for piece in pieces]
            page.read_to["json"] = cells[-1][1] + 1
            yield cells
        elif table is not None or next(pieces) > first + MOST_PIECES_BEFORE_ROWS:
            return


_HEADER = (
    "(name|phone|tel|mobile|cell|fax|ssn|social|card|cc|iban|dob|birth|address|street|passport|licen[cs]e|account"
    "|national|tax|customer|patient|employee|passenger|contact|owner|first|mrn)"
)
_BEFORE_DELIMITER = rf"{_HEADER} ?\w*\"?(,\S|, [\w ]+,|;\S|\t| *\||  )"
_LAST_IN_ROW = rf"[,;\t] ?\"?(\w+[ _])?{_HEADER}( ?\w+)?\"?\r?\n"
RULES = [
    Rule(rf"(?i){_BEFORE_DELIMITER}|{_LAST_IN_ROW}", delimited),
    Rule(rf"(?i)(^|\n)(\w+[ _])?{_HEADER}\w*\n", _json),
    Rule(r"(?i)<table", _html),
    Rule(r"(?i)insert into ", _sql),
]

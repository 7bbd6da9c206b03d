"""CSV files in which names stay text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Leading apostrophes count too, so that a name's own is not taken for the guard.
_FORMULA = re.compile(r"'*[-=+@\t\r]")


def format_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The table as text. A ``path`` is made safe with ``./``, so that it still opens its file."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator='\n')
    quoting_writer = csv.writer(text, lineterminator='\n', quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    guards = ['./' if column == 'path' else "'" for column in header]
    for row in rows:
        cells = [
            guard + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell
            for guard, cell in zip(guards, row, strict=True)
        ]
        # Spreadsheets also split at these, which would start a new cell inside a name.
        may_split = any(re.search('[;\t]', cell) for cell in cells if isinstance(cell, str))
        (quoting_writer if may_split else writer).writerow(cells)
    return text.getvalue()


def unescape(cell: str) -> str:
    """Undo the apostrophe that marks a cell as text."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

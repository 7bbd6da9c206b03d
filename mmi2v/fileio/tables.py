"""CSV files in which names stay text when a spreadsheet opens them."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ('=', '+', '-', '@', '\t', '\r')


def format_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The table as text. A ``path`` is made safe with ``./``, so that it still opens its file."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator='\n')
    writer.writerow(header)
    guards = ['./' if column == 'path' else "'" for column in header]
    for row in rows:
        writer.writerow(
            guard + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for guard, cell in zip(guards, row, strict=True)
        )
    return text.getvalue()


def unescape(cell: str) -> str:
    """Undo the apostrophe that marks a cell as text."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell

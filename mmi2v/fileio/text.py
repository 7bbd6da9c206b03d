"""The lines of a list, from a text file or from a spreadsheet's first sheet."""

import csv
import io
import re
from pathlib import Path

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from ..errors import InputError
from ..log import logger

SPREADSHEET_SUFFIXES = frozenset({'.xlsx', '.xlsm', '.xls', '.ods'})
CONTENT = re.compile(r'[^\s,;"]')

# Excel's "Unicode Text" and its plain CSV in the West. A list is too short to tell more apart.
_EXCEL_ENCODINGS = ['utf_16', 'cp1252']


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Every line with its number. A spreadsheet's rows come as lines of CSV."""
    is_sheet = path.suffix.lower() in SPREADSHEET_SUFFIXES
    text = _sheet_as_csv(path) if is_sheet else _text(path)
    if '\0' in text:
        raise InputError(f'{path} holds NUL bytes, so it is not a list. Save it as "CSV UTF-8".')
    return list(enumerate(re.split('\r\n|\r|\n', text), 1))


def with_content(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(number, line) for number, line in lines if CONTENT.search(line)]


def delimiter_of(header: str) -> str:
    return max('\t;,', key=header.count) if re.search('[\t;,]', header.strip()) else ' '


def cells_of(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def bare_word(cell: str) -> str:
    """A header's cell without its case, spaces and punctuation."""
    return re.sub('[^a-z0-9]', '', cell.lower())


def find_columns(header: list[str], spellings: dict[str, str]) -> dict[str, int]:
    """The position of each column that the header has, by the first of its spellings to fit."""
    words = list(map(bare_word, header))
    found = {
        column: [words.index(word) for word in choices.split() if word in words]
        for column, choices in spellings.items()
    }
    return {column: positions[0] for column, positions in found.items() if positions}


def _text(path: Path) -> str:
    content = path.read_bytes()
    try:
        return content.decode('utf-8-sig')
    except UnicodeDecodeError as error:
        match = charset_normalizer.from_bytes(content, cp_isolation=_EXCEL_ENCODINGS).best()
        if match is None:
            raise InputError(
                f'{path} is not UTF-8 text, and its encoding is unclear. Save it as "CSV UTF-8".'
            ) from error
    if not match.bom:
        logger.warning(
            f'{path} is read as Western European text. If its names come out wrong, save it as '
            '"CSV UTF-8".'
        )
    return str(match)


def _sheet_as_csv(path: Path) -> str:
    try:
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0)
    except CalamineError as error:
        raise InputError(f'{path} cannot be opened as a spreadsheet: {error}') from error
    text = io.StringIO()
    text.write('\n' * (sheet.start or (0, 0))[0])  # so that messages give the sheet's row numbers
    rows = ([_cell_as_text(cell) for cell in row] for row in sheet.to_python())
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _cell_as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

import pytest

from mmi2v.errors import InputError
from mmi2v.fileio.tables import read_flag, read_number, read_seconds


@pytest.mark.parametrize(
    ('read', 'cells', 'value'),
    [
        (read_flag, ['1', '1.0', '1,00', 'TRUE', ' True ', 'WAHR', 'yes'], True),
        (read_flag, ['0', '0.0', '0,0', 'FALSE', 'FAUX', 'no', ''], False),
        (read_number, ['0.95', '0,95', '.95', '95%', '95,0 %', '9.5E-01'], 0.95),
        (read_seconds, ['62.5', '62,5', '62.5 s', '1:02.5', '00:01:02,500'], 62.5),
        (read_seconds, ['36000', '600:00', '10:00:00'], 36_000),
    ],
)
def test_a_cell_reads_the_same_however_it_was_saved(read, cells, value):
    assert [read(cell, 'a.csv:2') for cell in cells] == [value] * len(cells)


@pytest.mark.parametrize('read', [read_flag, read_number, read_seconds])
@pytest.mark.parametrize('cell', ['maybe', 'nan', '1.234,5'])
def test_a_doubtful_cell_is_refused_with_its_line(read, cell):
    with pytest.raises(InputError, match=f"a.csv:2: '{cell}' is "):
        read(cell, 'a.csv:2')

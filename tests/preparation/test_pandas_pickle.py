import os
import pickle

import pytest
from preparation.stand_ins import table_pickle

from mmi2v.errors import InputError
from mmi2v.preparation.pandas_pickle import read_columns

TABLE = table_pickle(dict(a=[1, -2], b=[2**40, 4]), dict(c=['x', 'y'], d=['z', 'é']))


def test_columns_keep_their_names_and_values(tmp_path):
    (tmp_path / 't.pkl').write_bytes(TABLE)
    expected = dict(a=[1, -2], b=[2**40, 4], c=['x', 'y'], d=['z', 'é'])
    assert read_columns(tmp_path / 't.pkl') == expected


def test_a_pickle_that_calls_a_function_is_refused_before_the_call(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.makedirs, (str(tmp_path / 'made'),)

    (tmp_path / 't.pkl').write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(InputError, match='t.pkl.*os.makedirs, which is refused'):
        read_columns(tmp_path / 't.pkl')
    assert not (tmp_path / 'made').exists()


def test_other_parts_of_numpy_and_pandas_are_refused(tmp_path):
    (tmp_path / 't.pkl').write_bytes(TABLE.replace(b'numpy\ndtype', b'numpy\nload'))
    with pytest.raises(InputError, match='numpy.load, which is refused'):
        read_columns(tmp_path / 't.pkl')


@pytest.mark.parametrize(
    'content',
    [b'', b'<!DOCTYPE html>', TABLE[:200], pickle.dumps({'a': 1}), TABLE.replace(b'i8', b'f8')],
    ids=['empty', 'web page', 'truncated', 'no table', 'floats'],
)
def test_other_content_is_named(tmp_path, content):
    (tmp_path / 't.pkl').write_bytes(content)
    with pytest.raises(InputError, match='t.pkl is not a plain table'):
        read_columns(tmp_path / 't.pkl')

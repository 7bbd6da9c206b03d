import errno

import pytest

from mmi2v.errors import InputError
from mmi2v.fileio.atomic import atomic_write, read_json, write_json


def test_a_full_disk_keeps_the_last_good_copy(tmp_path):
    write_json(path := tmp_path / 'state.json', dict(step=1))
    message = 'The disk is full.*The last good copy is kept'
    with pytest.raises(OSError, match=message), atomic_write(path) as file:
        file.write(b'{')
        raise OSError(errno.ENOSPC, 'No space left on device')
    assert (list(tmp_path.iterdir()), read_json(path)) == ([path], dict(step=1))


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / 'state.json').write_text('{"format_version": 99}')
    with pytest.raises(InputError, match='format 99, from a newer mmi2v'):
        read_json(tmp_path / 'state.json')

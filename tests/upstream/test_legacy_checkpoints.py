import os

import mmengine.runner
import pytest
import torch

from mmi2v.errors import InputError
from mmi2v.upstream.checkpoints import read_checkpoint


def saved(content, path):
    torch.save(content, path, _use_new_zipfile_serialization=False)
    return path


@pytest.fixture
def tensors():
    whole = torch.arange(24.0).view(4, 6)
    return dict(
        whole=whole,
        corner=whole.T[2:, 1:],
        half=whole.half(),
        short=whole.bfloat16(),
        steps=torch.tensor(7),
        mask=whole > 9,
        empty=torch.zeros(0, 3),
        parameter=torch.nn.Parameter(torch.rand(3)),
    )


def test_every_kind_of_tensor_comes_back_as_it_was(tmp_path, tensors):
    found = read_checkpoint(saved(dict(state_dict=tensors, epoch=3), tmp_path / 'old.pth'))
    torch.testing.assert_close(found, dict(state_dict=tensors, epoch=3), atol=0, rtol=0)


def test_mmengines_runner_reads_one(tmp_path, tensors):
    import mmaction  # noqa: F401

    path = saved(tensors, tmp_path / 'old.pth')
    torch.testing.assert_close(mmengine.runner.runner._load_checkpoint(str(path)), tensors)


def test_a_file_that_is_cut_off_anywhere_is_refused(tmp_path, tensors):
    content = saved(tensors, path := tmp_path / 'old.pth').read_bytes()
    for length in [*range(0, len(content), 37), len(content) - 1]:
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match='is damaged'):
            read_checkpoint(path)


def test_one_that_asks_for_code_is_refused(tmp_path):
    class Asks:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / 'ran'),)

    with pytest.raises(InputError, match='asks for posix.mkdir'):
        read_checkpoint(saved(dict(meta=Asks()), tmp_path / 'asks.pth'))
    assert not (tmp_path / 'ran').exists()


def test_a_file_that_ends_inside_an_empty_tensors_count_is_refused(tmp_path):
    path = saved(dict(empty=torch.zeros(0)), tmp_path / 'old.pth')
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match='is damaged'):
        read_checkpoint(path)

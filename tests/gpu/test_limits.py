"""What a GPU run finds out before its first stage."""

import pytest
import torch
from support import stand_in, train, weights

from mmi2v.engine import device
from mmi2v.errors import InputError
from mmi2v.steps.train import memory

OMRS = 'omrs/i3d_e2h.py'


def test_an_unusable_gpu_stops_the_run_unless_the_cpu_is_asked_for(shapes, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, 'is_available', lambda: False)
    monkeypatch.setattr(device, '_has_nvidia_gpu', lambda: True)
    monkeypatch.delenv('CUDA_VISIBLE_DEVICES', raising=False)
    with pytest.raises(InputError, match="a GPU that torch can't use.* CUDA_VISIBLE_DEVICES"):
        train(stand_in(OMRS, shapes, steps=1), tmp_path)
    monkeypatch.setenv('CUDA_VISIBLE_DEVICES', '')
    train(stand_in(OMRS, shapes, steps=1), tmp_path)
    assert 'target videos, on CPU' in (tmp_path / 'train.log').read_text()


def test_a_step_that_does_not_fit_is_recomputed_to_the_same_weights(shapes, tmp_path, monkeypatch):
    def run(name, capacity):
        monkeypatch.setattr(memory, 'gpu_memory', lambda: capacity)
        train(stand_in(OMRS, shapes, steps=2), tmp_path / name)
        return (tmp_path / name / 'train.log').read_text().count('are recomputed')

    measure = memory.measure_activations

    def enlarged(stage, adaptor):
        kept = measure(stage, adaptor)
        assert 0 < kept.between_blocks < kept.everything > kept.largest_block > 0
        return memory.Activations(10**9, 10**8, 10**8)

    # A step sends gradient into 8 clips.
    monkeypatch.setattr(memory, 'measure_activations', enlarged)
    with pytest.raises(InputError, match='needs about 1.3 GiB, and the GPU has 0.9'):
        run('none', 10**9)
    assert not (tmp_path / 'none').exists()
    assert run('roomy', 10**10) == 0 and run('tight', 7 * 10**9) == 2
    tight, roomy = (weights(tmp_path / name / 'model.pth') for name in ('tight', 'roomy'))
    assert all(tight[name].equal(roomy[name]) for name in roomy if 'num_batches' not in name)


def test_too_little_shared_memory_is_found_before_the_first_stage(shapes, tmp_path, monkeypatch):
    # A step of `fixmatch` has 12 clips of 4 frames, and each worker holds two steps.
    monkeypatch.setattr(memory, 'shared_memory', lambda: 3 * 2 * 12 * 4 * 32 * 32 * 3)
    with pytest.raises(InputError, match="'fixmatch' need .* --shm-size .* num_workers=3"):
        train(stand_in(OMRS, shapes, {'num_workers': 4}), tmp_path / 'run')
    assert not (tmp_path / 'run').exists()

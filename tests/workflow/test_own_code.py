"""A user's own steps, objectives, transforms and encoders, and code that comes with a folder."""

import importlib
import shutil
import sys

import pytest
import torch
from mmaction.registry import MODELS, TASK_UTILS, TRANSFORMS
from support import rows, same_weights, stand_in, train, weights

import mmi2v
from mmi2v.code_identity import code_digests
from mmi2v.errors import InputError
from mmi2v.models import FrozenFrames, OutlierHead
from mmi2v.signatures import constructor_arguments

SOURCE = """
import numpy as np
import torch
from mmaction.registry import MODELS, TASK_UTILS, TRANSFORMS
from mmi2v.models import Objective
from mmi2v.stages import Step

ENCODED = []


@MODELS.register_module()
class MyObjective(Objective):
    reads = ('weak',)

    def forward(self, step):
        return dict(loss=1 * step['weak'].logits.square().mean())


@TASK_UTILS.register_module()
class MyStep(Step):
    def run(self, stage):
        stage.record['facts']['mine'] = 2


@TRANSFORMS.register_module()
class MyNoise:
    def __call__(self, results):
        level = np.random.randint(3, 99)
        return results | dict(effects=[lambda clip: clip // 2 + level])


@MODELS.register_module()
class MyEncoder(torch.nn.Module):
    out_channels = 3

    def encode(self, pixels):
        ENCODED.append(4)
        return pixels[:, :, ::2].float().mean((3, 4)).transpose(1, 2) / 255

    def forward(self, x):
        return (self.encode(x) if x.ndim == 5 else x).transpose(1, 2)[..., None, None]
"""


def forget():
    sys.modules.pop('my_parts', None)
    for registry in (MODELS, TASK_UTILS, TRANSFORMS):
        for name in [name for name in registry.module_dict if name.startswith('My')]:
            del registry.module_dict[name]


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Writes the user's module with one change, and imports it as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, 'dont_write_bytecode', True)

    def write(old='', new=''):
        forget()
        (tmp_path / 'my_parts.py').write_text(SOURCE.replace(old, new))
        importlib.invalidate_caches()
        return importlib.import_module('my_parts')

    yield write
    forget()


def runs(work):
    return (work / 'train.log').read_text().count('Training train')


@pytest.mark.parametrize(
    'options, old, new',
    [
        ({'objectives.mine': dict(type='MyObjective')}, 'loss=1', 'loss=9'),
        ({'steps': dict(train=dict(type='Train'), mine=dict(type='MyStep'))}, '= 2', '= 3'),
    ],
)
def test_an_edit_of_its_code_redoes_a_stage_and_a_comment_does_not(
    clips, tmp_path, edit, options, old, new
):
    for change, expected in (((), 1), (('\n\n@', '\n# why\n@'), 1), ((old, new), 2), ((), 2)):
        edit(*change)
        train(stand_in('recipes/dirp-small.py', clips, options), tmp_path / 'run')
        assert runs(tmp_path / 'run') == expected


def test_force_does_finished_stages_again_and_is_not_remembered(clips, tmp_path):
    for force in (False, True):
        train(stand_in('recipes/dirp-small.py', clips, dict(force=force)), tmp_path)
    assert runs(tmp_path) == 2 and 'force' not in (tmp_path / 'config.py').read_text()
    assert same_weights(tmp_path / 'train/model.pth', tmp_path / 'earlier/1/train/model.pth')


def test_a_users_encoder_and_transform_are_cached_until_they_are_edited(clips, tmp_path, edit):
    def run(name, **options):
        config = stand_in('recipes/dirp-small.py', clips, options)
        config.model.backbone = dict(type='MyEncoder')
        config.model.neck = None
        config.feature_cache.views.plain = [dict(type='MyNoise')]
        config.objectives.update(intra=None, cross=None)
        train(config, tmp_path / name)
        return tmp_path / name / 'model.pth'

    parts = edit()
    first = run('first')
    assert len(parts.ENCODED) == 15
    run('cached')
    assert len(parts.ENCODED) == 15
    assert same_weights(first, run('cold', cache_dir=str(tmp_path / 'cache')))
    edit('clip // 2', 'clip // 4')
    assert not same_weights(first, run('edited'))

    forget()
    with pytest.raises(InputError, match='needs My.* --import MODULE'):
        mmi2v.predict(first.parent, clips / 'target')
    edit()
    found = mmi2v.predict(first.parent, clips / 'target')
    assert [row.label for row in found] == [
        r['label'] for r in rows(first.parent / 'predictions.csv')
    ]


def test_a_subclass_of_the_outlier_head_drops_its_outliers_for_source_only(shapes, tmp_path):
    class Mine(OutlierHead):
        pass

    options = {'stages.frames.model.cls_head.type': Mine, 'source_only': True}
    train(stand_in('omrs/i3d_e2h.py', shapes, options), tmp_path)
    assert len(weights(tmp_path / 'model.pth')['cls_head.fc_cls.weight']) == 4


def test_a_frozen_encoder_is_in_the_final_model_alone(shapes, tmp_path):
    file = tmp_path / 'encoder.pth'
    torch.save(FrozenFrames(architecture='test_resnet').encoder.state_dict(), file)
    pretrained = {
        f'{level}model.backbone.pretrained': str(file) for level in ('', 'stages.frames.')
    }
    pretrained |= {k.replace('pretrained', 'architecture'): 'test_resnet' for k in pretrained}
    work = tmp_path / 'run'
    for seed in (0, 1):
        train(
            stand_in('recipes/omrs-small.py', shapes, pretrained | {'randomness.seed': seed}), work
        )
    has_encoder = [p for p in work.rglob('*.pth') if any('backbone' in k for k in weights(p))]
    assert has_encoder == [work / 'model.pth'] and (work / 'earlier/1/select/model.pth').exists()
    file.unlink()
    sent = shutil.copy(work / 'model.pth', tmp_path)
    found = mmi2v.predict(sent.removesuffix('model.pth'), shapes / 'target')
    assert [row.label for row in found] == [row['label'] for row in rows(work / 'predictions.csv')]


@pytest.mark.parametrize(
    'old, new',
    [
        ("type='TemporalNeck'", "type='os.mkdir', path='ran'"),
        ("type='ReadFeatures'", "type='planted'"),
        ("type='I3DHead'", "loss_cls=dict(type='planted'), type='I3DHead'"),
        ("type='I3DHead'", "loss_cls=dict(type='torchvision.utils.save_image'), type='I3DHead'"),
    ],
)
def test_a_sent_folder_cannot_name_code_to_run(clips, tmp_path, monkeypatch, old, new):
    train(stand_in('recipes/dirp-small.py', clips), tmp_path)
    checkpoint = torch.load(tmp_path / 'model.pth')
    checkpoint['meta']['settings'] = checkpoint['meta']['settings'].replace(old, new)
    torch.save(checkpoint, tmp_path / 'model.pth')
    (tmp_path / 'planted.py').write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match='Code is never run from a work folder'):
        mmi2v.export(tmp_path)
    assert not (tmp_path / 'ran').exists()


def test_own_code_may_import_a_callable_that_names_no_module(tmp_path, monkeypatch):
    (tmp_path / 'own_tools.py').write_text('look_up = {}.get\n')
    (tmp_path / 'own_part.py').write_text('from own_tools import look_up\nclass Part: ...\n')
    monkeypatch.syspath_prepend(tmp_path)
    assert list(code_digests([importlib.import_module('own_part').Part])) == [
        'own_part',
        'own_tools',
    ]


def test_own_code_may_be_annotated_with_names_that_only_type_checkers_import():
    class Part:
        def __init__(self, width: NotImported): ...  # noqa: F821

    assert constructor_arguments(Part) == {'width'}

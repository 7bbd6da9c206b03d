"""Work folders that 0.1.0 wrote. Its source comes from the repository's history."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import ROOT, rows, train, weights

import mmi2v
from mmi2v.fileio.label_file import LabelFile
from mmi2v.workflow.config.files import load_config

RELEASE = '1cc2451'
RECIPES = ['auto', 'omrs', 'omrs-small', 'dirp', 'dirp-small']


@pytest.fixture(scope='module')
def old(shapes, clips, tmp_path_factory):
    source, out = tmp_path_factory.mktemp('release'), tmp_path_factory.mktemp('format1')
    archive = subprocess.run(['git', 'archive', RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f'The history has no commit {RELEASE}.')
    subprocess.run(['tar', '-x', '-C', source], input=archive.stdout, check=True)
    own = dict(PYTHONPATH=f'{source}:{source}/tests', MMI2V_CACHE=str(source / 'cache'))
    script = [sys.executable, Path(__file__).with_name('make_format_1.py'), shapes, clips, out]
    subprocess.run(script, env=os.environ | own, cwd=source, check=True)
    return out


def go_on(work, **options):
    config = load_config(work / 'config.py')
    config.merge_from_dict(options)
    return train(config, work)


def given(work):
    return {row.path: row.label for row in LabelFile(work).read()}


@pytest.mark.parametrize('name', [*RECIPES, 'omrs-small/export'])
def test_it_predicts_the_same_and_its_config_is_not_run(old, tmp_path, name):
    recipe = Path(name).parts[0]
    work = shutil.copytree(old / recipe, tmp_path / recipe)
    target = load_config(work / 'config.py').data.target
    with (work / 'config.py').open('a') as config:
        config.write(f'open({str(tmp_path / "ran")!r}, "w")\n')
    found = mmi2v.predict(tmp_path / name, target)
    for row, before in zip(found, rows(work / 'predictions.csv'), strict=True):
        assert row.label == before['label']
        assert row.confidence == pytest.approx(float(before['confidence']), abs=2e-4)
    assert not (tmp_path / 'ran').exists()


@pytest.mark.parametrize('recipe', RECIPES)
def test_it_goes_on_with_its_finished_training_and_no_label_is_taken_for_a_persons(
    old, tmp_path, recipe
):
    work = shutil.copytree(old / recipe, tmp_path / 'run')
    go_on(work)
    assert given(work) == {} and (work / 'earlier').exists() == (recipe == 'auto')


@pytest.mark.parametrize(
    'recipe, file',
    [
        ('auto', 'source/pseudo_labels.csv'),
        ('omrs', 'frames/pseudo_labels.csv'),
        ('omrs-small', 'select/pseudo_labels.csv'),
        ('dirp', 'predictions.csv'),
        ('dirp-small', 'predictions.csv'),
    ],
)
def test_its_corrections_are_kept(old, tmp_path, recipe, file):
    work = shutil.copytree(old / recipe, tmp_path / 'run')
    row = rows(work / file)[2]
    label = next(name for name in weights_meta(work)['classes'] if name != row['label'])
    text = (work / file).read_text()
    (work / file).write_text(text.replace(f'002.mp4,{row["label"]}', f'002.mp4,{label}'))
    go_on(work, **{'randomness.seed': 1})
    assert given(work) == {'002.mp4': label} and rows(work / 'predictions.csv')[2]['label'] == label


def weights_meta(work):
    return torch.load(work / 'model.pth')['meta']['dataset_meta']


def test_a_correction_that_it_has_trained_on_is_kept(old, tmp_path):
    work = shutil.copytree(old / 'corrected', tmp_path / 'run')
    label = rows(work / 'source/pseudo_labels.csv')[0]['label']
    go_on(work)
    assert given(work) == {'000.mp4': label}


def test_a_broken_run_resumes(old, tmp_path):
    work = shutil.copytree(old / 'broken', tmp_path / 'run')
    go_on(work)
    assert 'Resuming select after step 2' in (work / 'train.log').read_text()
    torch.testing.assert_close(weights(work / 'model.pth'), weights(old / 'omrs-small/model.pth'))

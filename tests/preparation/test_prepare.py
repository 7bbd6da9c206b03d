import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from preparation import stand_ins
from preparation.stand_ins import put, read_rows

from mmi2v.errors import InputError
from mmi2v.preparation import prepare_tasks, tasks

TOOL = Path(__file__).parents[2] / 'tools/prepare_data.py'


@pytest.fixture
def data(tmp_path):
    root = tmp_path / 'disk/data'
    stand_ins.make_ucf101(root)
    stand_ins.make_hmdb51(root / 'hmdb')
    stand_ins.make_stanford40(root / 'stanford')
    stand_ins.make_image_folders(root / 'facial_descriptors_dataset', tasks.known_classes('hii'))
    return root


def label_counts(path):
    return Counter(label for _, label in read_rows(path)[1:])


def test_split_protocol_keeps_train_and_test_apart_and_unlabelled(data):
    prepare_tasks(['u2h'], data, data)
    train, test = '../hmdb/climb/#1_a,b_&_(c);_climb.avi', '../hmdb/climb/-[d]!_climb.avi'
    rows = {path.stem: read_rows(path) for path in (data / 'u2h').glob('*.csv')}
    assert rows['target'][:2] == [['path'], [train]]
    assert rows['test'][:2] == [['path'], [test]]
    assert rows['target_supervised'][:2] == [['path', 'label'], [train, 'climb']]
    assert rows['answers'][13] == [test, 'climb']
    sizes = {name: len(lines) - 1 for name, lines in rows.items()}
    assert sizes == dict(source=30, target=12, test=12, answers=24, target_supervised=12)
    assert ['../UCF-101/BoxingSpeedBag/a.avi', 'punch'] in rows['source']
    assert (data / 'u2h/classes.txt').read_text().startswith('climb\nfencing\ngolf\n')


def test_all_protocol_takes_unused_videos_and_answers_each_once(data):
    prepare_tasks(['e2h'], data, data, 'all')
    out = data / 'e2h'
    assert read_rows(out / 'target.csv') == read_rows(out / 'test.csv')
    assert label_counts(out / 'answers.csv') == dict.fromkeys(tasks.EADS_HMDB, 3)
    from_hii = dict.fromkeys(['hug', 'kick', 'kiss', 'talk'], 1)
    assert label_counts(out / 'source.csv') == dict.fromkeys(tasks.EADS_HMDB, 2) | from_hii


def test_stanford_images_take_the_targets_class_names(data, capsys):
    prepare_tasks(['s2u'], data, data)
    row = ['../stanford/JPEGImages/shooting_an_arrow_002.jpg', 'Archery']
    assert read_rows(data / 's2u/source.csv')[2] == row
    assert 'target test has 12, published 460' in capsys.readouterr().err


def test_bu101_matches_but_for_case_and_punctuation(data, monkeypatch):
    classes = sorted(tasks.known_classes('ucf101'), reverse=True)
    folders = [f'{name[:2]}_{name[2:]}'.lower() for name in classes if name != 'Biking']
    stand_ins.make_image_folders(data / 'images', [*folders, 'Bikeing'])
    with pytest.raises(InputError, match="Biking. Did you mean 'Bikeing'"):
        prepare_tasks(['b2u'], data, data)
    monkeypatch.setitem(tasks.BU101_SPELLINGS, 'Biking', 'Bikeing')
    prepare_tasks(['b2u'], data, data)
    assert (data / 'b2u/classes.txt').read_text().split() == classes
    assert read_rows(data / 'b2u/source.csv')[-1] == ['../images/ar_chery/one.JPG', 'Archery']


def test_paths_hold_through_links(data, tmp_path):
    (data / 'UCF-101').rename(tmp_path / 'elsewhere')
    (data / 'UCF-101').symlink_to(tmp_path / 'elsewhere')
    (tmp_path / 'archives').symlink_to(data)
    (tmp_path / 'far/away').mkdir(parents=True)
    (tmp_path / 'out').symlink_to(tmp_path / 'far/away')
    prepare_tasks(['h2u'], tmp_path / 'archives', tmp_path / 'out')
    paths = [path for (path,) in read_rows(tmp_path / 'out/h2u/test.csv')[1:]]
    assert paths[-1] == '../../../disk/data/UCF-101/Archery/c.avi'
    assert all((tmp_path / 'out/h2u' / path).is_file() for path in paths)


def test_missing_files_stop_only_the_tasks_that_need_them(data):
    (data / 'UCF-101/Rowing/c.avi').unlink()
    (data / 'stanford/JPEGImages/climbing_002.jpg').unlink()
    (data / 'hmdb/walk/spare_walk.avi').unlink()
    with pytest.raises(InputError, match='(?s)s2u.*climbing_002.jpg.*1 of the 36.*Rowing/c.avi'):
        prepare_tasks(['s2u', 'u2h'], data, data)
    assert not (data / 's2u').exists() and (data / 'u2h/source.csv').exists()
    with pytest.raises(InputError, match='spare_walk.avi'):
        prepare_tasks(['u2h'], data, data, 'all')


def test_missing_classes_and_split_files_are_named(data):
    (data / 'facial_descriptors_dataset/Talking/one.JPG').unlink()
    (data / 'stanford/ImageSplits/running_test.txt').unlink()
    shutil.rmtree(data / 'hmdb/wave')
    with pytest.raises(InputError, match='(?s)running_test.txt is missing.*Talking.*lacks.*wave'):
        prepare_tasks(['e2h'], data, data)


def test_a_video_in_both_splits_is_refused(data):
    splits = data / 'ucfTrainTestlist/testlist01.txt'
    put(splits, splits.read_text() + 'Biking/a.avi\n')
    with pytest.raises(InputError, match='(?s)more than once.*Biking/a.avi'):
        prepare_tasks(['s2u'], data, data)


def test_a_mistyped_task_gets_the_nearest(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'epic_d1_d2'"):
        prepare_tasks(['epic_d1-d2'], tmp_path, tmp_path)


def test_tool_defaults_to_data_and_names_missing_archives(data, monkeypatch):
    monkeypatch.setenv('PYTHONPATH', str(TOOL.parents[1]))
    result = subprocess.run(
        [sys.executable, TOOL, 'epic_d1_d2', 's2u'], cwd=data.parent, capture_output=True, text=True
    )
    assert result.returncode == 1 and 'Traceback' not in result.stderr
    assert f'{data}/frames_rgb_flow/rgb/' in result.stderr and 'D1_train.pkl' in result.stderr
    assert 'Wrote data/s2u: 24 source, 24 target, 12 test' in result.stdout

"""A person's labels last, and nothing of theirs is written over."""

import csv
import errno
import fcntl
import json
import shutil

import pytest
from support import rows, same_weights, stand_in, train

import mmi2v
from mmi2v.cli import main
from mmi2v.errors import DownloadError, InputError
from mmi2v.fileio.label_file import GivenLabel, LabelFile

RECIPE = 'recipes/omrs-small.py'
EDITABLE = ['predictions.csv', 'frames/pseudo_labels.csv', 'select/pseudo_labels.csv']


class Job:
    """A finished run, with its own copy of the data."""

    def __init__(self, root):
        self.data = root / 'data'
        self.work = root / 'run'

    def run(self, options=None):
        return train(stand_in(RECIPE, self.data, options, steps=2), self.work)

    def row(self, file, path='000.mp4'):
        return next(row for row in rows(self.work / file) if row['path'] == path)

    def edit(self, file, change, **dialect):
        """``change`` gets the rows by path."""
        table = {row['path']: row for row in rows(self.work / file)}
        columns = list(next(iter(table.values())))
        change(table)
        with (self.work / file).open('w', newline='', encoding='utf-8-sig') as opened:
            writer = csv.DictWriter(opened, columns, **dialect)
            writer.writeheader()
            writer.writerows(table.values())

    def correct(self, file):
        label = 'disc' if self.row(file)['label'] == 'ring' else 'ring'
        self.edit(file, lambda table: table['000.mp4'].update(label=label.upper()))
        return label

    def given(self):
        return {row.path: row.label for row in LabelFile(self.work).read()}


@pytest.fixture(scope='module')
def finished(shapes, tmp_path_factory):
    root = tmp_path_factory.mktemp('finished')
    shutil.copytree(shapes, root / 'data')
    Job(root).run()
    return root


@pytest.fixture
def job(finished, tmp_path):
    return Job(shutil.copytree(finished, tmp_path / 'copy'))


@pytest.mark.parametrize('file', EDITABLE)
def test_a_correction_outlives_changes_of_the_data_and_the_seed(job, file):
    label = job.correct(file)
    (job.data / 'target/000.mp4').rename(job.data / 'target/renamed.mp4')
    shutil.copy(job.data / 'source/disc/000.jpg', job.data / 'source/disc/more.jpg')
    job.run()
    (job.data / 'target/renamed.mp4').rename(job.data / 'target/again.mp4')
    (job.data / 'target/001.mp4').rename(job.data / 'target/renamed.mp4')
    job.run({'randomness.seed': 1})
    assert job.given() == {'again.mp4': label}
    assert [job.row(name, 'again.mp4')['label'] for name in EDITABLE] == [label] * 3
    assert job.row('select/pseudo_labels.csv', 'again.mp4')['selected'] == '1'
    statuses = {row['path']: row['status'] for row in rows(job.work / 'predictions.csv')}
    assert statuses.pop('again.mp4') == 'given' and set(statuses.values()) == {'labelled'}


def test_a_correction_is_trained_on_and_not_scored_and_removing_its_row_undoes_it(job, finished):
    label = job.correct('frames/pseudo_labels.csv')
    metrics = job.run()
    assert (metrics['given'], metrics['scored']) == (1, 10)
    assert not same_weights(job.work / 'model.pth', finished / 'run/model.pth')
    assert not (job.work / 'earlier/1/frames').exists()
    (predicted,) = mmi2v.predict(job.work, job.data / 'target/000.mp4')
    assert (predicted.label, predicted.status) == (label, 'given')

    job.edit('labels.csv', dict.clear)
    job.run()
    assert job.given() == {} and same_weights(job.work / 'model.pth', finished / 'run/model.pth')
    for name in EDITABLE:
        assert rows(job.work / name) == rows(finished / 'run' / name)


def test_a_blank_label_a_deleted_row_and_selected_0_leave_training(job):
    def change(table):
        table['000.mp4']['label'] = ''
        table['002.mp4']['selected'] = 'FALSE'
        del table['001.mp4']

    job.edit('frames/pseudo_labels.csv', change)
    metrics = job.run()
    assert job.given() == dict.fromkeys(['000.mp4', '001.mp4', '002.mp4'], '')
    trained_on = [
        row['path'] for row in rows(job.work / 'select/pseudo_labels.csv') if row['label']
    ]
    assert trained_on == [f'{number:03}.mp4' for number in range(3, 11)]
    assert job.row('predictions.csv')['status'] == 'labelled' and metrics['scored'] == 11
    job.run()
    assert len(job.given()) == 3 and not (job.work / 'earlier/2').exists()


@pytest.mark.parametrize('spelling', [('FALSE', 'TRUE'), ('0.0', '1.0'), ('0,0', '1,0')])
def test_saving_in_a_spreadsheet_or_deleting_a_file_changes_nothing(job, finished, spelling):
    def respell(table):
        for row in table.values():
            row['confidence'] = row['confidence'][:6].replace('.', ',')
            row.update({key: spelling[int(row[key])] for key in row.keys() & {'selected'}})
        table.update({path: table.pop(path) for path in sorted(table, reverse=True)})

    for name in EDITABLE[::2]:
        job.edit(name, respell, delimiter=';')
    (job.work / EDITABLE[1]).unlink()
    job.run()
    assert job.given() == {} and not (job.work / 'earlier').exists()
    for name in EDITABLE:
        assert rows(job.work / name) == rows(finished / 'run' / name)


def test_a_list_of_labels_is_kept_and_does_not_undo_a_later_correction(job, tmp_path):
    listed = tmp_path / 'mine.csv'
    listed.write_text('path,label\n000.mp4,cross\n001.mp4,None\n002.mp4,\n')
    job.run({'data.labels': str(listed)})
    assert job.given() == {'000.mp4': 'cross', '001.mp4': 'none'}
    label = job.correct('predictions.csv')
    job.run({'data.labels': str(listed)})
    job.run()
    assert job.given() == {'000.mp4': label, '001.mp4': 'none'}
    assert job.row('select/pseudo_labels.csv', '001.mp4')['selected'] == '0'
    assert '000.mp4' not in (job.work / 'to_label.csv').read_text()


def test_a_mistyped_class_is_an_error_until_it_is_confirmed(job, tmp_path):
    listed = tmp_path / 'mine.csv'
    listed.write_text('path,label\n000.mp4,rings\n')
    with pytest.raises(InputError, match="mine.csv:2: .* Did you mean 'ring'.* --add-class"):
        job.run({'data.labels': str(listed)})
    assert job.given() == {}
    job.run({'data.labels': str(listed), 'add_classes': ['rings']})
    assert job.run()['classes'][-1] == job.row('predictions.csv')['label'] == 'rings'


def test_a_retyped_path_names_the_other_video(job):
    label = job.correct('predictions.csv')
    job.run()
    job.edit('labels.csv', lambda table: table['000.mp4'].update(path='005.mp4'))
    job.run()
    assert job.given() == {'005.mp4': label} and job.row('predictions.csv')['status'] == 'labelled'


def test_a_label_file_that_lost_its_label_column_is_refused(tmp_path):
    (tmp_path / 'labels.csv').write_text('path,content\na.mp4,\n')
    with pytest.raises(InputError, match='no column called label'):
        LabelFile(tmp_path).read()


def test_a_row_stays_tied_when_its_accents_are_encoded_another_way(tmp_path):
    file = LabelFile(tmp_path)
    file.update([GivenLabel('caf\u00e9.mp4', 'run', '0123abcd')])
    file.path.write_text(file.path.read_text('utf-8').replace('\u00e9', 'e\u0301'), 'utf-8')
    assert [row.digest for row in file.read()] == ['0123abcd']


def test_given_videos_join_the_source_where_no_stage_takes_pseudo_labels(clips, tmp_path):
    def run(name, label, **options):
        LabelFile(tmp_path / name).path.parent.mkdir()
        LabelFile(tmp_path / name).update([GivenLabel('000.mp4', label)])
        train(stand_in('recipes/dirp-small.py', clips, options), tmp_path / name)
        return tmp_path / name / 'model.pth'

    assert not same_weights(run('a', 'left'), run('b', 'right'))
    assert same_weights(run('c', 'left', source_only=True), run('d', 'right', source_only=True))


@pytest.mark.parametrize('options', [{}, {'randomness.seed': 1}])
def test_a_rerun_keeps_every_file_that_was_changed(job, options):
    names = ['predictions.csv', 'config.py', 'metrics.json', 'model.pth', 'scores.csv']
    for name in names:
        with (job.work / name).open('a') as file:
            file.write('\n# mine\n')
    job.run(options)
    kept = {path.name for path in job.work.rglob('*.*') if path.read_bytes().endswith(b'# mine\n')}
    assert {name.removesuffix('.1.bak') for name in kept} == set(names) and job.given() == {}


def test_predict_writes_over_no_video_and_no_other_file(job, tmp_path):
    video = job.data / 'target/000.mp4'
    before = video.read_bytes()
    with pytest.raises(SystemExit, match='name of a photo or a video'):
        main(['predict', str(job.work), '--out', str(video), str(job.data / 'target/001.mp4')])
    (tmp_path / 'rows.csv').write_text('mine')
    for name in ('000', '001'):
        main(
            ['predict', str(job.work), str(video.with_stem(name)), '--out', f'{tmp_path}/rows.csv']
        )
    assert video.read_bytes() == before
    assert [path.read_text() for path in tmp_path.glob('*.bak')] == ['mine']


def test_a_model_that_cannot_be_had_changes_no_result(job, monkeypatch):
    def refuse(stage):
        raise DownloadError('No network.')

    before = {path: path.read_bytes() for path in job.work.rglob('*.[cp][st][vh]')}
    job.run()
    monkeypatch.setattr('mmi2v.workflow.staged_runner.settings_identity', refuse)
    assert job.run()['top1'] == json.loads((job.work / 'metrics.json').read_text())['top1']
    with pytest.raises(DownloadError, match='No network. The results .* are unchanged'):
        job.run({'randomness.seed': 1})
    assert {path: path.read_bytes() for path in job.work.rglob('*.[cp][st][vh]')} == before


@pytest.mark.parametrize('number', [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks(job, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, 'No locks here')

    monkeypatch.setattr(fcntl, 'flock', refuse)
    label = job.correct('predictions.csv')
    job.run()
    assert job.given() == {'000.mp4': label}

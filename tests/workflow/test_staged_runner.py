import json
import logging
import random
import shutil

import pytest
import torch
from demanding_objective import AsksForEverything
from mmengine.hooks import Hook
from support import rows, same_weights, stand_in, train, weights, with_names

from mmi2v.datasets import CrossDomainDataset
from mmi2v.errors import InputError, TrainingError
from mmi2v.log import logger
from mmi2v.workflow import StagedRunner

OMRS, DIRP = 'omrs/i3d_e2h.py', 'dirp/i3d_u2h.py'
STAGES = ['frames', 'select', 'fixmatch']
EVERY_STEP = {'default_hooks.checkpoint.interval': 1}


@pytest.fixture(scope='module')
def finished(shapes, tmp_path_factory):
    work = tmp_path_factory.mktemp('finished')
    train(stand_in(OMRS, shapes), work)
    return work


@pytest.fixture
def moved(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / 'moved')


@pytest.fixture
def trained(caplog):
    """Gives the stages that have been trained since it was last called."""
    logger.addHandler(caplog.handler)
    caplog.set_level(logging.INFO)

    def since():
        names = [line.split()[1] for line in caplog.messages if line.startswith('Training ')]
        caplog.clear()
        return names

    yield since
    logger.removeHandler(caplog.handler)


@pytest.fixture
def stop_at(monkeypatch):
    """Interrupts the run as it loads the given batch, counted over all stages from 1."""
    load = CrossDomainDataset.__getitem__
    steps = []

    def arm(count):
        def counting(self, draw):
            if draw.place == 0 and draw < next(iter(self.sets.values())).size:
                steps.append(draw.step)
            if len(steps) == count:
                raise KeyboardInterrupt
            return load(self, draw)

        steps.clear()
        monkeypatch.setattr(CrossDomainDataset, '__getitem__', counting)
        return steps

    return arm


def test_a_run_leaves_its_results_and_tells_how_each_stage_went(finished, shapes):
    metrics, predictions = (
        json.loads((finished / 'metrics.json').read_text()),
        rows(finished / 'predictions.csv'),
    )
    answers = {row['path']: row['label'] for row in rows(shapes / 'answers.csv')}
    assert (
        ','.join(predictions[0]) == 'path,label,confidence,note,status,second_label'
        and len(predictions) == 11
    )
    assert metrics['top1'] == sum(answers[row['path']] == row['label'] for row in predictions) / 11
    frames, select, fixmatch = (metrics['stages'][name] for name in STAGES)
    assert 0 <= frames['last_logged']['bnm.outlier_share'] <= 1
    assert 0 <= fixmatch['last_logged']['consistency.accepted'] <= 1
    assert select['selection']['counts'] == [max(n // 2, min(n, 1)) for n in frames['class_counts']]
    given, handed = (rows(finished / name / 'pseudo_labels.csv') for name in STAGES[:2])
    assert [row['label'] for row in handed] == [row['label'] for row in given]
    assert same_weights(finished / 'model.pth', finished / 'fixmatch/model.pth')


def test_what_is_not_training_redoes_nothing(shapes, moved, tmp_path, trained):
    data = shutil.copytree(shapes, tmp_path / 'data')
    (data / 'answers.csv').write_text('path,label\n000.mp4,disc\n')
    options = {
        'num_workers': 0,
        'log_level': 'DEBUG',
        'default_hooks.logger.interval': 1,
        'val_cfg': dict(times=1),
        **EVERY_STEP,
    }
    assert train(stand_in(OMRS, data, options), moved)['scored'] == 1
    assert trained() == [] and not (moved / 'earlier').exists()


@pytest.mark.parametrize(
    'options, redone',
    [
        ({'stages.fixmatch.objectives.consistency.threshold': 0.1}, STAGES[2:]),
        ({'optim_wrapper.optimizer.lr': 0.01}, STAGES[1:]),
        ({'randomness.seed': 1}, STAGES),
    ],
)
def test_a_change_redoes_its_stage_and_the_later_ones_and_loses_nothing(
    shapes, finished, moved, trained, options, redone
):
    train(stand_in(OMRS, shapes, options), moved)
    assert trained() == redone
    assert not same_weights(moved / 'model.pth', finished / 'model.pth')
    for name in [*(f'{stage}/model.pth' for stage in redone), 'predictions.csv', 'config.py']:
        assert (moved / 'earlier/1' / name).read_bytes() == (finished / name).read_bytes()


def test_changed_inputs_redo_the_stages_that_read_them(shapes, moved, tmp_path, trained):
    labels = moved / 'frames/pseudo_labels.csv'
    first = rows(labels)[0]
    other = 'disc' if first['label'] == 'ring' else 'ring'
    labels.write_text(labels.read_text().replace(f'000.mp4,{first["label"]}', f'000.mp4,{other}'))
    train(stand_in(OMRS, shapes), moved)
    assert trained() == STAGES[1:] and rows(moved / 'select/pseudo_labels.csv')[0]['label'] == other

    data = shutil.copytree(shapes, tmp_path / 'data')
    shutil.copy(data / 'source/disc/000.jpg', data / 'source/disc/001.jpg')
    train(stand_in(OMRS, data), moved)
    assert trained() == STAGES


def test_going_back_to_earlier_settings_takes_their_stages_back(shapes, finished, moved, trained):
    train(stand_in(OMRS, shapes, {'randomness.seed': 1}), moved)
    trained()
    train(stand_in(OMRS, shapes), moved)
    assert trained() == [] and same_weights(moved / 'model.pth', finished / 'model.pth')


def test_another_test_pipeline_makes_new_pseudo_labels(shapes, moved, trained):
    old = (moved / 'frames/pseudo_labels.csv').read_text()
    train(stand_in(OMRS, shapes, {'stages.frames.test_pipeline.1.scale': 0.5}), moved)
    assert trained() == STAGES[1:] and (moved / 'frames/pseudo_labels.csv').read_text() != old


def test_the_default_recipe_notices_a_replaced_and_an_added_video(shapes, tmp_path, trained):
    data = shutil.copytree(shapes, tmp_path / 'data')
    for name in ('000', '001', 'new'):
        shutil.copy(shapes / 'target/000.mp4', data / f'target/{name}.mp4')
        train(stand_in('recipes/auto.py', data), tmp_path / 'run')
        assert trained() == ['source', 'adapt']


def test_statistics_that_are_not_finite_are_never_saved(clips, tmp_path):
    class Overflow(Hook):
        def before_train(self, runner):
            runner.adaptor.recognizer.backbone.conv1.bn.running_var.fill_(torch.nan)

    with pytest.raises(TrainingError, match='not finite|no longer finite'):
        train(
            stand_in(DIRP, clips, {'source_only': True, 'custom_hooks': [dict(type=Overflow)]}),
            tmp_path,
        )
    assert not list(tmp_path.rglob('*.pth'))


def test_one_stage_at_a_time_gives_the_same(shapes, finished, tmp_path, trained):
    with pytest.raises(InputError, match='--stage select needs frames finished'):
        train(stand_in(OMRS, shapes, {'run_stage': 'select'}), tmp_path)
    for name in STAGES:
        assert not (tmp_path / 'predictions.csv').exists()
        train(stand_in(OMRS, shapes, {'run_stage': name}), tmp_path)
        assert trained() == [name]
    assert same_weights(tmp_path / 'model.pth', finished / 'model.pth')


def test_fixmatch_can_start_from_select(shapes, moved):
    train(
        stand_in(
            OMRS,
            shapes,
            {
                'stages.fixmatch.start_from': 'select',
                'stages.fixmatch.optim_wrapper.optimizer.lr': 0.0,
            },
        ),
        moved,
    )
    key = 'backbone.conv1.conv.weight'
    assert weights(moved / 'model.pth')[key].equal(weights(moved / 'select/model.pth')[key])


@pytest.mark.parametrize(
    'name, data, options, stop',
    [
        (OMRS, 'shapes', {}, 8),
        (DIRP, 'clips', {'num_workers': 0, 'objectives.cross.positives': 2}, 3),
        ('dirp/i3d_two_stream_u2h.py', 'clips', {}, 4),
        (DIRP, 'clips', {'objectives.more': dict(type=AsksForEverything)}, 4),
        ('baselines/mstn_u2h.py', 'clips', {'optim_wrapper.accumulative_counts': 2}, 4),
    ],
)
def test_resuming_in_a_moved_folder_is_exact_and_loads_no_past_batch(
    request, tmp_path, stop_at, name, data, options, stop
):
    def config():
        return stand_in(name, request.getfixturevalue(data), EVERY_STEP | options)

    train(config(), tmp_path / 'whole')
    stop_at(stop)
    with pytest.raises(KeyboardInterrupt):
        train(config(), tmp_path / 'broken')
    loaded = stop_at(None)
    train(config(), (tmp_path / 'broken').rename(tmp_path / 'moved'))
    assert loaded[0] == (2 if 'optim_wrapper.accumulative_counts' in options else (stop - 1) % 4)
    assert same_weights(tmp_path / 'moved/model.pth', tmp_path / 'whole/model.pth')


def test_resume_points_are_also_saved_by_the_clock(clips, tmp_path, stop_at):
    stop_at(12)
    with pytest.raises(KeyboardInterrupt):
        train(stand_in(DIRP, clips, {'default_hooks.checkpoint.minutes': 0}, steps=12), tmp_path)
    assert torch.load(tmp_path / 'train/latest.pth')['step'] == 10


def test_resuming_from_a_named_file(clips, tmp_path, stop_at):
    stop_at(4)
    with pytest.raises(KeyboardInterrupt):
        train(stand_in(DIRP, clips, EVERY_STEP), tmp_path / 'old')
    point, loaded = str(tmp_path / 'old/train/latest.pth'), stop_at(None)
    StagedRunner(stand_in(DIRP, clips, {'work_dir': str(tmp_path / 'new')}), point).train()
    assert loaded == [3]
    with pytest.raises(InputError, match='other settings'):
        StagedRunner(
            stand_in(DIRP, clips, {'work_dir': str(tmp_path / 'x'), 'clip.size': 24}), point
        ).train()


def test_loader_workers_and_validation_change_no_weight(shapes, finished, tmp_path):
    metrics = train(stand_in(OMRS, shapes, {'num_workers': 2, 'val_cfg': dict(times=1)}), tmp_path)
    assert same_weights(tmp_path / 'model.pth', finished / 'model.pth') and metrics['scored']
    history = json.loads((tmp_path / 'select/stage.json').read_text())['history']
    assert [record['step'] for record in history if 'val.top1' in record] == [2]


@pytest.mark.parametrize('recipe', ['auto', 'omrs', 'omrs-small', 'dirp', 'dirp-small'])
def test_shuffling_the_answers_changes_nothing_but_the_scores(clips, tmp_path, recipe):
    answers = [(row['path'], row['label']) for row in rows(clips / 'answers.csv')[:7]]
    shuffled = zip(
        dict(answers), random.Random(0).sample(list(dict(answers).values()), 7), strict=True
    )
    for name, pairs in dict(right=answers, shuffled=shuffled).items():
        # The labels are in the target's own list too, where they must be ignored.
        listed = tmp_path / f'{name}.txt'
        listed.write_text(''.join(f'{path} {label}\n' for path, label in pairs))
        data = {
            'data.target': str(listed),
            'data.answers': str(listed),
            'data.target_root': str(clips / 'target'),
        }
        options = data | {'val_cfg': dict(times=1)} | (with_names() if recipe == 'auto' else {})
        train(stand_in(f'recipes/{recipe}.py', clips, options), tmp_path / name)
    right, shuffled = tmp_path / 'right', tmp_path / 'shuffled'
    for path in (*right.rglob('*.pth'), *right.rglob('*.csv'), *right.glob('*/tables/*')):
        twin = shuffled / path.relative_to(right)
        assert (
            same_weights(path, twin)
            if path.suffix == '.pth'
            else path.read_bytes() == twin.read_bytes()
        )


def test_the_warm_start_reads_no_target_and_ends_with_a_full_bank(clips, tmp_path):
    seen = []

    class Watch(Hook):
        def before_train_iter(self, runner, batch_idx, data_batch=None):
            written = int(runner.adaptor.memory.banks['rgb']['weak'].written.sum())
            seen.append((list(data_batch.branches), written, data_batch.moment.progress))

    train(stand_in(DIRP, clips, {'custom_hooks': [dict(type=Watch)]}), tmp_path)
    assert seen == [(['source'], 0, 0)] * 2 + [(['source', 'weak', 'strong'], 7, 0.5)] * 2


def test_an_unreadable_video_keeps_its_row_and_counts_as_wrong(shapes, tmp_path):
    data = shutil.copytree(shapes, tmp_path / 'data')
    (data / 'target/003.mp4').write_bytes(b'')
    metrics = train(
        stand_in(
            'recipes/auto.py',
            data,
            {
                'test_evaluator': [dict(type='VideoAccuracy'), dict(type='AccMetric')],
                'report': True,
            },
        ),
        tmp_path / 'run',
    )
    predictions, answers = rows(tmp_path / 'run/predictions.csv'), rows(data / 'answers.csv')
    assert predictions[3] == dict(
        path='003.mp4',
        label='',
        confidence='',
        note='the file is empty',
        status='unreadable',
        second_label='',
    )
    right = sum(
        row['label'] == answer['label'] for row, answer in zip(predictions, answers, strict=False)
    )
    assert metrics['top1'] == metrics['acc/top1'] == right / 11 and metrics['unreadable'] == 1
    assert 'the file is empty' in (tmp_path / 'run/report.html').read_text()


def test_a_separate_test_set_is_what_gets_labelled(shapes, clips, tmp_path):
    (tmp_path / 'answers.csv').write_text(f'{clips}/target/002.mp4,ring\n')
    options = {
        'data.test': str(clips / 'target'),
        'data.answers': str(tmp_path / 'answers.csv'),
        'report': True,
    }
    metrics = train(stand_in(OMRS, shapes, options), tmp_path / 'run')
    assert (
        metrics['videos'],
        metrics['scored'],
        len(rows(tmp_path / 'run/select/pseudo_labels.csv')),
    ) == (7, 1, 11)
    assert 'purity' not in metrics['stages']['select']['selection']


def test_a_loss_that_is_not_finite_stops_the_run_and_is_named(shapes, tmp_path):
    options = {'stages.frames.objectives.bnm.loss_weight': torch.inf}
    with pytest.raises(TrainingError, match="objective 'bnm' is not finite at step 1"):
        train(stand_in(OMRS, shapes, options), tmp_path)
    assert not list(tmp_path.rglob('*.pth'))


@pytest.mark.parametrize('name', ['predictions.csv', 'frames/0001.jpg'])
def test_a_users_own_files_are_never_overwritten(shapes, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('mine')
    with pytest.raises(InputError, match='not from a run of mmi2v'):
        train(stand_in(OMRS, shapes), tmp_path)
    assert (tmp_path / name).read_text() == 'mine'


def test_amp_on_a_cpu_trains_in_bfloat16(clips, tmp_path):
    kinds = set()

    class Watch(Hook):
        def before_train(self, runner):
            first = runner.adaptor.recognizer.backbone.conv1
            first.register_forward_hook(
                lambda layer, _, out: kinds.add(layer.training and out.dtype)
            )

    options = {
        'optim_wrapper.type': 'AmpOptimWrapper',
        'optim_wrapper.loss_scale': 'dynamic',
        'custom_hooks': [dict(type=Watch)],
    }
    train(stand_in(DIRP, clips, options), tmp_path)
    assert kinds - {False} == {torch.float16 if torch.cuda.is_available() else torch.bfloat16}


@pytest.mark.parametrize('recipe', ['auto', 'omrs-small', 'dirp-small'])
def test_one_video_and_one_example_of_each_class_are_enough(shapes, tmp_path, recipe):
    listed = tmp_path / 'source.txt'
    listed.write_text(f'{shapes}/source/disc/000.jpg disc\n{shapes}/target/001.mp4 other\n')
    options = {'data.source': str(listed), 'data.target': str(shapes / 'target/000.mp4')}
    options |= {'data.answers': None, 'report': True}
    train(stand_in(f'recipes/{recipe}.py', shapes, options), tmp_path / 'run')
    (row,) = rows(tmp_path / 'run/predictions.csv')
    assert row['label'] in ('disc', 'other') and 0 < float(row['confidence']) <= 1

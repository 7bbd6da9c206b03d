"""A whole run on recordings that are joined from drawn clips, from the list to the subtitles."""

import json
import shutil

import numpy as np
import pytest
from support import CONFIGS, rows, train

import mmi2v
from mmi2v.cli import main
from mmi2v.demo.drawing import write_video
from mmi2v.stages import model
from mmi2v.workflow.config.files import load_config, merge_options

COLOURS = dict(green=(30, 200, 30), red=(200, 30, 30))
# Each recording's classes, with the seconds that they last.
RECORDINGS = {
    'source.mp4': [('red', 2), ('green', 2)] * 3,
    'target/long.mp4': [('green', 4), ('red', 6), (None, 4)],
    'target/other.mp4': [('red', 5), ('green', 9)],
    'target/short.mp4': [('red', 3)],
}


def frames_of(parts, rng):
    for name, seconds in parts:
        for _ in range(25 * seconds):
            noisy = rng.normal(COLOURS[name], 8, (32, 32, 3)) if name else np.zeros((32, 32, 3))
            yield noisy.clip(0, 255).astype(np.uint8)


@pytest.fixture(scope='module')
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp('recordings')
    lines = {'source.csv': [], 'answers.csv': []}
    for path, parts in RECORDINGS.items():
        write_video(root / path, frames_of(parts, np.random.default_rng(0)))
        ends = np.cumsum([seconds for _, seconds in parts])
        lines['source.csv' if path == 'source.mp4' else 'answers.csv'] += [
            f'{path},{end - seconds},00:00:{end:02},{name}'
            for (name, seconds), end in zip(parts, ends, strict=True)
            if name
        ]
    for name, body in lines.items():
        (root / name).write_text('\n'.join(['path,start,end,label', *body]))
    return root


def config_for(data, **options):
    """A linear head on cached features, which learns from the source and then from the windows."""
    clip = [dict(type='SampleClip', mode='all'), dict(type='ReadFeatures')]

    def learning(name, **samples):
        return dict(
            samples={name: dict(global_batch_size=8, **samples)},
            branches={name: dict(samples=name, pipeline=clip)},
            objectives={name: dict(type='CrossEntropyObjective', branch=name)},
        )

    config = load_config(CONFIGS / '_base_/runtime.py')
    config.update(
        data=dict(
            source=str(data / 'source.csv'),
            target=str(data / 'target'),
            answers=str(data / 'answers.csv'),
        ),
        windows={},
        model=dict(
            type='Recognizer3D',
            backbone=dict(type='FrozenFrames', architecture='test_resnet'),
            cls_head=dict(type='I3DHead', dropout_ratio=0, average_clips='prob'),
        ),
        clip=dict(size=32),
        feature_cache=dict(steps=2, views=dict(plain=[])),
        test_pipeline=clip,
        train_cfg=dict(type='SemiSupervisedTrainLoop', max_iters=40),
        optim_wrapper=dict(type='OptimWrapper', optimizer=dict(type='Adam', lr=0.3)),
        val_cfg=None,
        report=False,
        stages=dict(
            source=learning('source', domain='source'),
            adapt=learning('pseudo', domain='target', labels_from='source'),
        ),
    )
    merge_options(config, options)
    return config


@pytest.fixture(scope='module')
def run(data, tmp_path_factory):
    work = tmp_path_factory.mktemp('run')
    train(config_for(data, report=True), work)
    return work


def timeline(table):
    return [(row['path'], float(row['start']), float(row['end']), row['label']) for row in table]


def test_segments_say_what_happens_when(run):
    assert timeline(rows(run / 'segments.csv')) == [
        ('long.mp4', 0, 4, 'green'),
        ('long.mp4', 4, 10, 'red'),
        ('other.mp4', 0, 5, 'red'),
        ('other.mp4', 5, 14, 'green'),
        ('short.mp4', 0, 3, 'red'),
    ]
    metrics = json.loads((run / 'metrics.json').read_text())
    figures = [metrics[key] for key in ('videos', 'top1', 'time_accuracy', 'segment_f1')]
    assert figures == pytest.approx([3, 1, 1, 1])


def test_a_files_row_is_its_foremost_class_with_a_note(run):
    assert [(row['label'], row['note']) for row in rows(run / 'predictions.csv')] == [
        ('red', 'also shows green'),
        ('green', 'also shows red'),
        ('red', ''),
    ]


def test_predict_gives_the_runs_timelines_in_each_form(run, data, tmp_path, capfd, monkeypatch):
    monkeypatch.setattr(model, '_SEGMENTS_AT_ONCE', 5)
    main(['predict', str(run), str(data / 'target'), '--segments'])
    assert capfd.readouterr().out == (run / 'segments.csv').read_text()
    video = str(data / 'target/long.mp4')
    main(['predict', str(run), video, '--segments', '--out', str(tmp_path / 'long.vtt')])
    assert (tmp_path / 'long.vtt').read_text().endswith('00:00:04.000 --> 00:00:10.000\nred\n')
    main(['predict', str(run), str(data / 'target'), '--format', 'activitynet'])
    assert json.loads(capfd.readouterr().out)['results']['other'][1]['segment'] == [5, 14]
    with pytest.raises(SystemExit, match='one video, not of 3'):
        main(['predict', str(run), str(data / 'target'), '--format', 'vtt'])


def test_a_label_with_times_changes_that_time_alone(run, data, tmp_path):
    work = shutil.copytree(run, tmp_path / 'run')
    (tmp_path / 'mine.csv').write_text('path,start,end,label\nother.mp4,0.5,8.25,red')
    metrics = train(config_for(data, **{'data.labels': str(tmp_path / 'mine.csv')}), work)
    assert (metrics['scored'], metrics['given']) == (2, 1)
    assert [row['status'] for row in rows(work / 'predictions.csv')] == ['labelled'] * 3
    (prediction,) = mmi2v.predict(work, data / 'target/other.mp4')
    assert prediction.label == 'red'
    assert (0.5, 8.25, 'red', 1) in [event[1:] for event in prediction.events]
    assert prediction.events[-1][2:4] == (14, 'green')


def test_adapting_on_some_windows_still_labels_all(run, data, tmp_path):
    train(config_for(data, windows=dict(most_to_adapt=9)), tmp_path)
    assert timeline(rows(tmp_path / 'segments.csv')) == timeline(rows(run / 'segments.csv'))

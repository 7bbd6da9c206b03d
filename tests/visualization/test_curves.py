import math

import pytest
from visualization.made_up_run import page_of, part, run, stage, text, texts

from mmi2v.visualization.curves import MAX_POINTS, history_curves


def curve_of(key, values):
    (curve,) = history_curves([{'step': step, key: value} for step, value in enumerate(values, 1)])
    return curve


def test_a_loss_fills_the_plot():
    curve = curve_of('loss', [3.0, -1.0, 0.0])
    assert curve.points == [(0, 0), (50, 100), (100, 75)]
    assert (curve.top, curve.bottom, curve.last, curve.end) == ('3', '-1', '0', 'step 3')


def test_a_share_keeps_the_whole_scale():
    curve = curve_of('source.fit', [0.5, 0.75])
    assert curve.points == [(0, 50), (100, 25)]
    assert (curve.top, curve.bottom, curve.last) == ('100%', '0%', '75.0%')


@pytest.mark.parametrize('values', [[0.0], [0.0, 0.0], [0.1] * 1000])
def test_a_constant_is_a_level_line(values):
    assert {y for _, y in curve_of('lr', values).points} == {50}


def test_a_long_history_is_averaged_but_its_last_value_is_exact():
    curve = curve_of('loss', range(3000))
    assert (len(curve.points), curve.last, curve.end) == (MAX_POINTS, '2,999', 'step 3,000')


@pytest.mark.parametrize(
    ('key', 'words'),
    [
        ('source.fit', 'gets right'),
        ('bnm.outlier_share', 'outliers'),
        ('consistency.accepted', 'FixMatch'),
        ('intra.spread', 'collapsed'),
        ('intra.agreement', 'neighbours'),
        ('cross.covariance', 'within a class'),
        ('val.top1', 'Accuracy'),
        ('bnm', 'loss'),
        ('mine.novelty', 'logged'),
    ],
)
def test_captions(key, words):
    assert words in curve_of(key, [0.5]).caption


def test_page_plots_sparse_keys_and_owns_up_to_non_finite_values():
    history = [
        {'step': 1, 'lr': 0.1, 'lost': math.nan, 'loss': 2.0},
        {'step': 2, 'loss': math.inf},
        {'step': 3, 'loss': 1.0, 'val.top1': 0.5},
    ]
    section = part(page_of(run(stages=[stage(history=history)])), 'stages')
    assert texts(section, './/figure/header') == ['loss 1', 'val.top1 50.0%', 'lost', 'lr 0.1']
    assert section.find('.//polyline').get('points') == '0.0,0.0 100.0,100.0'
    assert text(section).count('Left out: 1 non-finite value.') == 2

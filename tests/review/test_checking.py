from dataclasses import replace

import numpy as np
import pytest
from review.made_up_folder import make_folder
from scipy.stats import hypergeom

from mmi2v.review.checking import Check, draw_sample, read_check
from mmi2v.review.edits import label_all
from mmi2v.review.folder import ReviewedFolder


def interval(right, answered, population, unsure=0):
    return Check(answered, population, 'video', answered, right, unsure, None, False).interval


@pytest.mark.parametrize(('size', 'population'), [(10, 12), (20, 400), (50, 400)])
def test_the_interval_holds_every_true_accuracy_in_95_percent_of_samples(size, population):
    found = np.arange(size + 1)
    low, high = np.array([interval(right, size, population) for right in range(size + 1)]).T
    for truly_right in range(population + 1):
        accuracy = truly_right / population
        holds = (low <= accuracy + 1e-9) & (accuracy <= high + 1e-9)
        assert hypergeom.pmf(found, population, truly_right, size)[holds].sum() >= 0.95


def test_the_interval_is_no_wider_than_it_must_be():
    assert interval(40, 50, 10**6) == pytest.approx((0.6628, 0.8997), abs=1e-3)  # the binomial's
    assert interval(7, 10, 10) == pytest.approx((0.7, 0.7))
    assert interval(7, 10, 10, unsure=2) == pytest.approx((0.7, 0.9))
    assert interval(0, 0, 10) == (0, 1)


def test_a_sample_is_judged_against_the_model_that_had_not_seen_it(folder, catalogue):
    reviewed = ReviewedFolder(folder)

    def give(entry, label):
        reviewed.edit(lambda _, held: label_all(held, [entry.segment], label))

    def check():
        return read_check(folder, reviewed.verdicts())

    give(catalogue.videos[4], 'dog')
    draw_sample(folder, reviewed.verdicts(), 50)
    assert (check().size, check().population) == (4, 4)  # nor the broken one, nor the recording
    give(check().waiting, 'cat')
    learnt = [replace(entry, row=entry.row._replace(label='cat')) for entry in catalogue.videos]
    make_folder(folder, replace(catalogue, videos=learnt))
    while check().waiting:
        give(check().waiting, 'cat')
    assert (check().accuracy, check().is_outdated) == (0.5, True)


def test_labels_given_out_of_turn_do_not_count_yet(folder, catalogue):
    reviewed = ReviewedFolder(folder)
    draw_sample(folder, reviewed.verdicts(), 5)
    first = read_check(folder, reviewed.verdicts()).waiting
    others = [entry.segment for entry in catalogue.videos if entry.key != first.key]
    reviewed.edit(lambda _, held: label_all(held, others, 'cat'))
    assert read_check(folder, reviewed.verdicts()).answered == 0

import numpy as np
import pytest

from mmi2v.evaluation import NeighbourPurity, VideoAccuracy


def result(scores, answer, **more):
    return dict(pred_score=np.array(scores), gt_label=np.array([answer]), **more)


def test_unreadable_videos_are_wrong_and_classes_without_answers_are_not_averaged():
    results = [
        result([1, 0, 0], 0),
        result([0, 0, 1], 0),
        result([1, 0, 0], 0, unreadable=True),
        result([0, 1, 0], 1),
    ]
    assert VideoAccuracy().compute_metrics(results) == pytest.approx(
        dict(top1=2 / 4, top5=3 / 4, mean1=(1 / 3 + 1) / 2)
    )


def test_purity_of_each_kind_of_positive():
    points, answers = [(1, 0), (9, 1), (0, 1), (1, 1.5)], [0, 0, 1, 0]
    results = [
        result([1, 0], answer, features=np.array(point, float))
        for point, answer in zip(points, answers, strict=True)
    ]
    metric = NeighbourPurity(neighbours=1)
    metric.source = np.array([[1.0, 0], [0, 9.0]]), np.array([1, 0])
    assert metric.compute_metrics(results) == dict(
        purity_pseudo_labels=0.75, purity_target=0.5, purity_source=0.25
    )

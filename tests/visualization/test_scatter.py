from dataclasses import replace

import numpy as np
import pytest
from visualization.made_up_run import embedding, page_of, part, run, text

from mmi2v.visualization.report_data import Embedding
from mmi2v.visualization.scatter import project, scatter


def test_projection_is_the_pca_of_normalised_rows():
    rng = np.random.default_rng(1)
    features = rng.normal(size=(200, 64)) * 0.9 ** np.arange(64) + 1
    rows = features / np.linalg.norm(features, axis=1, keepdims=True)
    left, values, _ = np.linalg.svd(rows - rows.mean(0), full_matrices=False)
    plane, explained = project(features * rng.uniform(0.1, 100, (200, 1)))
    np.testing.assert_allclose(np.abs(plane), np.abs(left * values)[:, :2], atol=1e-3)
    assert explained == pytest.approx(np.sum(values[:2] ** 2) / np.sum(values**2), rel=1e-4)


def test_colour_follows_the_class_and_marker_the_domain():
    plot = scatter(Embedding('', np.eye(3), np.arange(3), np.eye(3)[[2]], np.array([2])), [2, 0])
    points = {(group.domain, group.colour): group.points for group in plot.marks}
    assert list(points) == [('source', None), ('source', 0), ('source', 1), ('target', 0)]
    assert points['target', 0] == points['source', 0] != points['source', 1]


@pytest.mark.filterwarnings('error')
@pytest.mark.parametrize('value', [0.0, 0.3])
def test_constant_features_are_called_out(value):
    constant = replace(embedding(), source=np.full((6, 8), value), target=np.full((6, 8), value))
    section = part(page_of(run(after=constant)), 'embeddings')
    assert text(section).count('All features point the same way') == 1


def test_rows_that_are_not_finite_are_left_out():
    broken = embedding()
    broken.target[:2, 0] = np.nan, np.inf
    assert '6 source items and 4 of 6 videos.' in text(page_of(run(after=broken)))


def test_two_points_of_one_dimension_span_the_plot():
    labels = np.zeros(1, int)
    plot = scatter(Embedding('', np.ones((1, 1)), labels, -np.ones((1, 1)), labels), [0])
    assert [group.points for group in plot.marks] == [[[16, 190]], [[504, 190]]]

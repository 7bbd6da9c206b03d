from pathlib import Path

import pytest

from mmi2v.preparation.counts import count_splits, differences, format_table
from mmi2v.preparation.samples import Sample
from mmi2v.preparation.tasks import Domain


def test_table_has_each_class_and_both_totals():
    samples = [Sample(Path(), label) for label in 'aab'] + [Sample(Path(), 'b', 'unused')]
    columns = count_splits('target', Domain((), dict(train=1150)), samples)
    assert [line.split() for line in format_table(['a', 'b'], columns).splitlines()[1:]] == [
        ['a', '2', '0'],
        ['b', '1', '1'],
        ['total', '3', '1'],
        ['published', '1,150', '-'],
    ]


@pytest.mark.parametrize(
    ('count', 'rounded_to', 'expected'),
    [
        (200, 1, []),
        (199, 1, ['source train has 199, published 200']),
        (240, 100, []),
        (140, 100, ['source train has 140, published about 200']),
    ],
)
def test_differences_allow_only_for_rounding(count, rounded_to, expected):
    domain = Domain((), dict(train=200), rounded_to)
    assert differences(count_splits('source', domain, [Sample(Path(), 'a')] * count)) == expected

"""The counts per class, beside the published totals."""

from collections import Counter
from typing import NamedTuple

from .samples import SPLITS, Sample
from .tasks import Domain


class Column(NamedTuple):
    title: str
    counts: Counter[str]
    published: int | None
    rounded_to: int

    @property
    def published_text(self) -> str:
        if self.published is None:
            return '-'
        return f'{"about " * (self.rounded_to > 1)}{self.published:,}'


def count_splits(role: str, domain: Domain, samples: list[Sample]) -> list[Column]:
    """A column for each split that ``samples`` has."""
    return [
        Column(f'{role} {split}', counts, domain.published.get(split), domain.rounded_to)
        for split in SPLITS
        if (counts := Counter(sample.label for sample in samples if sample.split == split))
    ]


def format_table(classes: list[str], columns: list[Column]) -> str:
    rows = [
        ['class', *(column.title for column in columns)],
        *([name, *(f'{column.counts[name]:,}' for column in columns)] for name in classes),
        ['total', *(f'{column.counts.total():,}' for column in columns)],
        ['published', *(column.published_text for column in columns)],
    ]
    width = max(len(row[0]) for row in rows)
    return '\n'.join(
        name.ljust(width) + ''.join(cell.rjust(15) for cell in cells) for name, *cells in rows
    )


def differences(columns: list[Column]) -> list[str]:
    return [
        f'{column.title} has {column.counts.total():,}, published {column.published_text}'
        for column in columns
        if column.published is not None
        and abs(column.counts.total() - column.published) > column.rounded_to / 2
    ]

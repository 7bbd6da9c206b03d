"""Measures a run's accuracy from a person's labels for a random sample of its videos."""

import random
from bisect import bisect_left
from dataclasses import dataclass
from itertools import takewhile
from math import exp, inf, lgamma
from pathlib import Path

from ..errors import InputError
from ..fileio.atomic import read_json, write_json
from ..visualization.catalogue import Entry
from ..visualization.overview import outcome_of
from .verdicts import LEFT_OUT, Verdicts

_FILE = '.check.json'
_LARGEST_SAMPLE = 1000
_EACH_TAIL = 0.025  # for an interval of 95%


@dataclass(frozen=True)
class Check:
    """A sample, as far as a person has got through it in its own order.

    Attributes:
        population: How many videos it was drawn from, and ``unit`` what they are.
        unsure: How many of the ``answered`` got no verdict. They may be right or wrong.
        waiting: The next video to label.
        is_outdated: Whether a later run has changed a prediction of those it was drawn from.
    """

    size: int
    population: int
    unit: str
    answered: int
    right: int
    unsure: int
    waiting: Entry | None
    is_outdated: bool

    @property
    def accuracy(self) -> float | None:
        judged = self.answered - self.unsure
        return self.right / judged if judged else None

    @property
    def interval(self) -> tuple[float, float]:
        """Holds the accuracy on the whole population in at least 95% of samples."""
        wrong = self.answered - self.right - self.unsure
        least_right = least_plausible(self.right, self.answered, self.population)
        least_wrong = least_plausible(wrong, self.answered, self.population)
        return least_right / self.population, 1 - least_wrong / self.population


def least_plausible(found: int, drawn: int, population: int) -> int:
    """The fewest of a kind in the population that make it plausible to draw ``found`` or more.

    This is Clopper and Pearson's exact bound, for drawing without replacement.
    """
    all_ways = _log_ways(population, drawn)

    def is_plausible(present: int) -> bool:
        others = population - present
        ways = (
            _log_ways(present, n) + _log_ways(others, drawn - n) for n in range(found, drawn + 1)
        )
        return sum(exp(some - all_ways) for some in ways) > _EACH_TAIL

    return bisect_left(range(population + 1), True, key=is_plausible)


def _log_ways(count: int, chosen: int) -> float:
    if chosen > count:
        return -inf
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)


def draw_sample(folder: Path, verdicts: Verdicts, size: int) -> None:
    """Draw from what no person has labelled, and note the model's answers before any verdict.

    A recording has no one label, so a run of nothing but recordings is checked by its windows.
    """
    if size not in range(1, _LARGEST_SAMPLE + 1):
        raise InputError(f'A sample has from 1 to {_LARGEST_SAMPLE:,} videos.')
    catalogue = verdicts.catalogue
    clips = [entry for entry in catalogue.videos if entry.segment.is_readable and not entry.track]
    windows = [entry for entry in catalogue.parts if entry.segment.is_window]
    # Copies of a file get one label, so they are one video.
    distinct = {entry.segment.digest: entry for entry in clips or windows}.values()
    population = [entry for entry in distinct if verdicts.label_of(entry) is None]
    if not population:
        raise InputError('Every video has your label already.')
    sample = random.SystemRandom().sample(population, min(size, len(population)))
    predicted = {entry.segment.digest: outcome_of(entry.row) for entry in population}
    order = [entry.segment.digest for entry in sample]
    unit = 'video' if clips else 'window'
    write_json(folder / _FILE, dict(sample=order, predicted=predicted, unit=unit))


def read_check(folder: Path, verdicts: Verdicts) -> Check | None:
    """The last sample that was drawn."""
    if not (folder / _FILE).is_file():
        return None
    drawn = read_json(folder / _FILE)
    sample = drawn['sample']
    predicted = drawn['predicted']
    present = {entry.segment.digest: entry for entry in verdicts.catalogue.entries}
    labels = (verdicts.label_of(present[key]) if key in present else LEFT_OUT for key in sample)
    # Labels further on were given elsewhere, by choice, and choice would bias the figure.
    answers = list(takewhile(lambda label: label is not None, labels))
    return Check(
        size=len(sample),
        population=len(predicted),
        unit=drawn['unit'],
        answered=len(answers),
        right=sum(label == predicted[key] for key, label in zip(sample, answers, strict=False)),
        unsure=answers.count(LEFT_OUT),
        waiting=present[sample[len(answers)]] if len(answers) < len(sample) else None,
        is_outdated=any(
            key in present and outcome_of(present[key].row) != label
            for key, label in predicted.items()
        ),
    )

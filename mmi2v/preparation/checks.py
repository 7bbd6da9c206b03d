"""What must hold before a task's lists are written."""

from collections import Counter
from collections.abc import Collection

from ..errors import InputError
from .epic_kitchens import frame_file
from .problems import listing
from .samples import Sample


def require_classes(
    dataset: str, samples: list[Sample], classes: Collection[str], splits: Collection[str]
) -> None:
    present = {(sample.label, sample.split) for sample in samples}
    empty = [
        f'{label} ({split})'
        for label in classes
        for split in splits
        if (label, split) not in present
    ]
    if empty:
        raise InputError(f'{dataset} has nothing in these classes:{listing(empty)}')


def require_distinct(dataset: str, samples: list[Sample]) -> None:
    """A repeat would count twice, or put a test video among those trained on."""
    counts = Counter((sample.path, sample.segment) for sample in samples)
    if repeated := [path for (path, _), count in counts.items() if count > 1]:
        raise InputError(
            f'The split files of {dataset} name these more than once. Restore the split files '
            f'from their archive:{listing(repeated)}'
        )


def require_files(dataset: str, samples: list[Sample]) -> None:
    missing = [name for sample in samples if (name := _missing_part(sample))]
    if missing:
        raise InputError(
            f'{len(missing):,} of the {len(samples):,} samples needed from {dataset} are missing. '
            f'Unpack these:{listing(list(dict.fromkeys(missing)))}'
        )


def _missing_part(sample: Sample) -> str | None:
    needed = [sample.path]
    if sample.segment:
        # Its two ends stand for a segment: there are too many frames to look at each.
        first, frames = sample.segment
        needed += [frame_file(sample.path, first), frame_file(sample.path, first + frames - 1)]
    return next((str(path) for path in needed if not path.exists()), None)

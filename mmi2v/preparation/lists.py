"""The files that a task's configs read."""

import csv
import io
import os
from pathlib import Path

from ..fileio.keeping import write_keeping
from .samples import FrameRun, Sample


def write_lists(
    folder: Path, classes: list[str], source: list[Sample], target: list[Sample], test: list[Sample]
) -> None:
    # The system follows `..` from where a folder really is, not from a link to it.
    folder = folder.resolve()
    write_keeping(folder / 'classes.txt', ''.join(f'{name}\n' for name in classes))
    _write_list(folder / 'source.csv', source, labelled=True)
    _write_list(folder / 'target.csv', target, labelled=False)
    _write_list(folder / 'test.csv', test, labelled=False)
    _write_list(folder / 'answers.csv', list(dict.fromkeys(target + test)), labelled=True)
    _write_list(folder / 'target_supervised.csv', target, labelled=True)


def _write_list(path: Path, samples: list[Sample], labelled: bool) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator='\n')
    segment_columns = FrameRun._fields if samples[0].segment else ()
    writer.writerow(['path', *segment_columns, *['label'] * labelled])
    for sample in samples:
        relative = os.path.relpath(sample.path, path.parent)
        writer.writerow([relative, *(sample.segment or ()), *[sample.label] * labelled])
    write_keeping(path, text.getvalue())

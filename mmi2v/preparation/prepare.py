"""Preparing tasks: find the archives, read and check them, print the counts, write the lists."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, require_choice
from .archives import UCF_SPLITS, Archive, ArchiveFinder
from .checks import require_classes, require_distinct, require_files
from .counts import count_splits, differences, format_table
from .datasets import DATASETS
from .epic_kitchens import warn_of_missing_flow
from .lists import write_lists
from .problems import listing, map_all, warn
from .samples import SPLITS, Sample
from .split_files import read_ucf_classes
from .tasks import TASKS, ClassTable, Task, bu_ucf_table, labels_in

SOURCE_SPLITS = ('train',)

# The target's splits to adapt on, and those to test on.
PROTOCOLS = {'split': (('train',), ('test',)), 'all': (SPLITS, SPLITS)}


def prepare_tasks(names: Sequence[str], archives: Path, out: Path, protocol: str = 'split') -> None:
    """Write ``out/<task>/`` for each task that is complete, then raise what the others lack."""
    require_choice('The protocol', protocol, PROTOCOLS)
    for name in names:
        require_choice('A task', name, TASKS)
    finder = ArchiveFinder(archives)

    def prepare(name: str) -> None:
        print(f'{name}, protocol {protocol}')
        try:
            _prepare_task(TASKS[name], finder, out / name, protocol)
        except InputError as error:
            print('Not written.\n', flush=True)
            raise InputError(f'{name} was not written.\n{error}') from error

    map_all(prepare, dict.fromkeys(names))


def _prepare_task(task: Task, finder: ArchiveFinder, out: Path, protocol: str) -> None:
    folders = _find_archives(task, finder)
    table = task.classes or bu_ucf_table(read_ucf_classes(folders[UCF_SPLITS] / 'classInd.txt'))
    adapt_splits, test_splits = PROTOCOLS[protocol]
    used_splits = {
        **dict.fromkeys(task.source.datasets, SOURCE_SPLITS),
        **dict.fromkeys(task.target.datasets, adapt_splits + test_splits),
    }
    read = map_all(lambda name: _read(name, folders, table, used_splits[name]), used_splits)
    samples = dict(zip(used_splits, read, strict=True))
    source = _in_splits([s for name in task.source.datasets for s in samples[name]], SOURCE_SPLITS)
    videos = [sample for name in task.target.datasets for sample in samples[name]]
    target = _in_splits(videos, adapt_splits)
    test = _in_splits(videos, test_splits)

    columns = count_splits('source', task.source, source)
    columns += count_splits('target', task.target, videos)
    print(format_table(list(table), columns))
    if differing := differences(columns):
        warn(f'{out.name} differs from the published benchmark:{listing(differing)}')
    warn_of_missing_flow(source + videos)

    write_lists(out, list(table), source, target, test)
    print(f'Wrote {out}: {len(source):,} source, {len(target):,} target, {len(test):,} test\n')


def _find_archives(task: Task, finder: ArchiveFinder) -> dict[Archive, Path]:
    datasets = task.source.datasets + task.target.datasets
    needed = dict.fromkeys(archive for name in datasets for archive in DATASETS[name].archives)
    folders = map_all(finder.find, needed)
    for folder in folders:
        print(f'Using {folder}')
    return dict(zip(needed, folders, strict=True))


def _read(
    name: str, folders: dict[Archive, Path], table: ClassTable, used_splits: tuple[str, ...]
) -> list[Sample]:
    """A data set's samples under the task's labels. Only the splits in use need their files."""
    dataset = DATASETS[name]
    labels = labels_in(name, table)
    samples = dataset.read(*(folders[archive] for archive in dataset.archives), labels)
    require_classes(name, samples, labels, [s for s in ('train', 'test') if s in used_splits])
    require_distinct(name, samples)
    require_files(name, _in_splits(samples, used_splits))
    return [sample._replace(label=labels[sample.label]) for sample in samples]


def _in_splits(samples: list[Sample], splits: tuple[str, ...]) -> list[Sample]:
    return [sample for sample in samples if sample.split in splits]

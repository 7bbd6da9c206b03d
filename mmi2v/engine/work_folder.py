"""The files of a run. None holds the folder's own path, so the folder may be moved."""

import fcntl
import io
import itertools
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..errors import InputError
from ..fileio.atomic import (
    FORMAT_VERSION,
    PARTIAL_SUFFIX,
    atomic_write,
    read_json,
    require_known_format,
    write_json,
    write_text,
)
from ..log import logger
from ..upstream.checkpoints import read_checkpoint

LOCK_FILE = '.mmi2v'
_RESULTS = ('predictions.csv', 'metrics.json', 'report.html', 'model.pth', 'export', 'config.py')
_LOCK_WAIT_SECONDS = 3


class StageFolder:
    """``stage.json`` says which settings the other files belong to, and whether they are done."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record_file = path / 'stage.json'
        self.resume_point = path / 'latest.pth'
        self.model = path / 'model.pth'
        self.pseudo_labels = path / 'pseudo_labels.csv'
        self.selections = path / 'selections.npz'

    def record(self) -> dict[str, Any]:
        return read_json(self.record_file) if self.record_file.exists() else {}

    def write_record(self, **record: Any) -> None:
        write_json(self.record_file, record)

    def expect_labels(self, key: str) -> None:
        """Set aside pseudo-labels from other videos or views. Their owner may have edited them."""
        record = self.record()
        if record.get('labels_key') != key:
            if self.pseudo_labels.exists():
                self.pseudo_labels.rename(_unused(self.path / 'earlier') / self.pseudo_labels.name)
            self.write_record(**record | dict(labels_key=key))

    def outputs(self, key: str) -> Path:
        return self.path / f'outputs-{key}.npz'


class WorkFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def stage(self, name: str) -> StageFolder:
        return StageFolder(self.path / name)

    @contextmanager
    def claimed(self, stages: Collection[str]) -> Iterator[None]:
        """Hold the folder against other runs. The lock ends with this process, however it dies."""
        self._refuse_foreign_files(stages)
        self.path.mkdir(parents=True, exist_ok=True)
        with (self / LOCK_FILE).open('a') as lock:
            deadline = time.monotonic() + _LOCK_WAIT_SECONDS  # a killed run may still be exiting
            while True:
                try:
                    fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except (BlockingIOError, PermissionError):
                    if time.monotonic() > deadline:
                        raise InputError(f'Another run is using {self.path}.') from None
                    time.sleep(0.1)
            for folder in (self.path, *(self / name for name in stages)):
                for leftover in folder.glob(f'.{"?" * 32}{PARTIAL_SUFFIX}'):
                    leftover.unlink()
            yield

    def switch_to(self, name: str, fingerprint: str, keep: Collection[str]) -> None:
        """Make room for a stage with other settings. If it was run before, take that back."""
        self._set_aside(keep)
        for earlier in sorted(self.path.glob(f'earlier/*/{name}')):
            if StageFolder(earlier).record().get('fingerprint') == fingerprint:
                logger.info(f'Taking back {earlier}, which has these settings')
                earlier.rename(self / name)
                return
        self.stage(name).write_record(fingerprint=fingerprint)

    def _set_aside(self, keep: Collection[str]) -> None:
        """Move the results, and the stages other than ``keep``, to ``earlier/N/``."""
        stages = [
            one.parent for one in self.path.glob('*/stage.json') if one.parent.name not in keep
        ]
        results = [self / name for name in _RESULTS if (self / name).exists()]
        if not stages and not (self / 'model.pth').exists():
            return
        place = _unused(self / 'earlier')
        for path in (*results, *stages):
            path.rename(place / path.name)
        logger.info(f'The settings or the data have changed. Earlier results are in {place}')

    def write_config(self, text: str) -> None:
        write_text(self / 'config.py', f'# format_version: {FORMAT_VERSION}\n{text}')

    def _refuse_foreign_files(self, stages: Collection[str]) -> None:
        ours = (self / LOCK_FILE).exists() or any(self.path.glob('*/stage.json'))
        foreign = [] if ours else [name for name in _RESULTS if (self / name).exists()]
        foreign += [
            name
            for name in stages
            if not self.stage(name).record_file.exists() and any((self / name).glob('[!.]*'))
        ]
        if foreign:
            raise InputError(
                f'{self / foreign[0]} is not from a run of mmi2v, and would be overwritten. '
                'Choose another folder for the results.'
            )


def _unused(parent: Path) -> Path:
    """A new, numbered folder."""
    place = next(parent / str(n) for n in itertools.count(1) if not (parent / str(n)).exists())
    place.mkdir(parents=True)
    return place


def save_checkpoint(path: Path, checkpoint: dict[str, Any]) -> None:
    checkpoint['meta'] = {'format_version': FORMAT_VERSION, **checkpoint.get('meta', {})}
    with atomic_write(path) as file:
        torch.save(checkpoint, file)


def load_checkpoint(path: Path) -> dict[str, Any]:
    """Ours or a stock one. ``state_dict`` is the recognizer's."""
    checkpoint = read_checkpoint(path)
    checkpoint = checkpoint if 'state_dict' in checkpoint else dict(state_dict=checkpoint)
    require_known_format(checkpoint.setdefault('meta', {}).get('format_version', 0), path)
    return checkpoint


def save_arrays(path: Path, **arrays: Any) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, format_version=FORMAT_VERSION, **arrays)
    with atomic_write(path) as file:
        file.write(buffer.getbuffer())


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as file:
        arrays = dict(file)
    require_known_format(int(arrays.pop('format_version')), path)
    return arrays

"""The files of one stage. None holds the folder's own path, so the folder may be moved."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict, cast

import numpy as np
import torch

from ..fileio.atomic import (
    FORMAT_VERSION,
    atomic_write,
    read_json,
    require_known_format,
    write_json,
)
from ..fileio.attachments import attach
from ..upstream.checkpoints import read_checkpoint


class Record(TypedDict, total=False):
    """What ``stage.json`` holds.

    Attributes:
        fingerprint, code: Name the settings and data, and the editable code, behind its files.
        has_own_labels: Whether a step wrote the table ``labels``.
        steps, history: The number of training steps, and their logged values.
        facts: What its steps found worth telling, for ``metrics.json``.
    """

    fingerprint: str
    code: dict[str, str]
    finished: bool
    has_own_labels: bool
    steps: int
    seconds: float
    history: list[dict[str, float]]
    facts: dict[str, object]


class StageFolder:
    """A stage's folder. ``stage.json`` says what the other files belong to, and if they're done."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record_file = path / 'stage.json'
        self.resume_point = path / 'latest.pth'
        self.model = path / 'model.pth'
        self.pseudo_labels = path / 'pseudo_labels.csv'
        self.selections = path / 'selections.npz'

    def record(self) -> Record:
        return cast(Record, read_json(self.record_file) if self.record_file.exists() else {})

    def write_record(self, record: Record) -> None:
        write_json(self.record_file, dict(record))

    def belongs_to(self, fingerprint: str, code: dict[str, str]) -> bool:
        """Code that was an installed library on either side can't be compared, and passes."""
        record = self.record()
        changed = (code.get(name, old) != old for name, old in record.get('code', {}).items())
        return record.get('fingerprint') == fingerprint and not any(changed)

    def table(self, name: str) -> Path:
        return self.path / 'tables' / f'{name}.npz'

    def outputs(self, key: str) -> Path:
        return self.path / f'outputs-{key}.npz'


def save_checkpoint(
    path: Path, checkpoint: dict, attachments: Mapping[str, bytes] | None = None
) -> None:
    checkpoint['meta'] = {**checkpoint.get('meta', {}), 'format_version': FORMAT_VERSION}
    with atomic_write(path) as file:
        torch.save(checkpoint, file)
        if attachments:
            attach(file, attachments)


def load_checkpoint(path: Path) -> dict:
    """Ours or a stock one. ``state_dict`` is the recognizer's."""
    checkpoint = read_checkpoint(path)
    checkpoint = checkpoint if 'state_dict' in checkpoint else dict(state_dict=checkpoint)
    require_known_format(checkpoint.setdefault('meta', {}).get('format_version', 0), path)
    return checkpoint


def save_arrays(path: Path, **arrays: np.ndarray) -> None:
    with atomic_write(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, **arrays)  # type: ignore[arg-type]


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as file:
        arrays = dict(file)
    require_known_format(int(arrays.pop('format_version')), path)
    return arrays

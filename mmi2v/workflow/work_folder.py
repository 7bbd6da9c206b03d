"""The folder of a run. No file in it holds its path, so it may be moved."""

import filecmp
import itertools
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from ..errors import InputError
from ..fileio.atomic import FORMAT_VERSION, PARTIAL_SUFFIX, read_json, write_json
from ..fileio.identity import hash_files, state_of
from ..fileio.keeping import keep_if_changed, write_keeping
from ..fileio.label_file import LabelFile
from ..fileio.locks import locked
from ..log import logger
from ..stages.files import StageFolder
from ..structures.segment import Segment

MARKER = '.mmi2v'
_NOTE_ON_MODEL = '.model.pth.json'
_RESULTS = (
    *('predictions.csv', '.predictions.csv.json', 'scores.csv', 'segments.csv', 'to_label.csv'),
    *('metrics.json', 'report.html', 'model.pth', _NOTE_ON_MODEL, 'export', 'config.py'),
)
_LOCK_WAIT_SECONDS = 6  # a killed run's loader workers take up to 5 to notice


class WorkFolder:
    """A run's results, a folder for each stage, and under ``earlier/`` what has been replaced."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def stages(self) -> list[StageFolder]:
        return [StageFolder(record.parent) for record in sorted(self.path.glob('*/stage.json'))]

    @contextmanager
    def claimed(self, stages: Collection[str]) -> Iterator[None]:
        """Hold the folder against other runs."""
        self._refuse_foreign_files(stages)
        self.path.mkdir(parents=True, exist_ok=True)
        (self / MARKER).touch()
        with locked(self / '.lock', _LOCK_WAIT_SECONDS, f'Another run is using {self.path}.'):
            with LabelFile(self.path).locked():  # another process may be writing that
                for folder in (self.path, *(self / name for name in stages)):
                    for leftover in folder.glob(f'.{"?" * 32}{PARTIAL_SUFFIX}'):
                        leftover.unlink(missing_ok=True)
            yield

    def make_room(
        self, name: str, keep: Collection[str], fits: Callable[[StageFolder], bool]
    ) -> bool:
        """Set aside the results, and all stages but ``keep``, for another version of ``name``.

        Returns:
            Whether an earlier version that ``fits`` was taken back.
        """
        candidates = sorted(self.path.glob(f'earlier/*/{name}'))
        self._set_aside(keep)
        for earlier in candidates:
            if fits(StageFolder(earlier)):
                logger.info(f'Taking back {earlier}, which has these settings')
                earlier.rename(self / name)
                return True
        return False

    def write_config(self, text: str) -> None:
        write_keeping(self / 'config.py', f'# format_version: {FORMAT_VERSION}\n{text}')

    def publish_model(
        self, identity: str, stage: StageFolder, write: Callable[[Path], None]
    ) -> None:
        """Write ``model.pth``, unless the one there is ours and has this ``identity``."""
        path = self / 'model.pth'
        note = self.note_on_model()
        if note.get('identity') == identity:
            return
        if not note and path.exists() and not filecmp.cmp(path, stage.model, shallow=False):
            keep_if_changed(path)
        write(path)
        write_json(self / _NOTE_ON_MODEL, dict(identity=identity, content=_content_of(path)))

    def note_on_model(self) -> dict:
        """Empty unless ``model.pth`` is as it was written."""
        if not (self / 'model.pth').exists() or not (self / _NOTE_ON_MODEL).exists():
            return {}
        note = read_json(self / _NOTE_ON_MODEL)
        return note if note['content'] == _content_of(self / 'model.pth') else {}

    def _set_aside(self, keep: Collection[str]) -> None:
        stages = [stage.path for stage in self.stages() if stage.path.name not in keep]
        if not stages and not (self / 'model.pth').exists():
            return
        if self.note_on_model():  # it can be made again from its stage, and may be very large
            (self / 'model.pth').unlink()
        numbered = (self / 'earlier' / str(number) for number in itertools.count(1))
        place = next(path for path in numbered if not path.exists())
        place.mkdir(parents=True)
        results = [self / name for name in _RESULTS if (self / name).exists()]
        for path in (*results, *stages):
            path.rename(place / path.name)
        logger.info(f'Earlier results are set aside in {place}')

    def _refuse_foreign_files(self, stages: Collection[str]) -> None:
        is_ours = (self / MARKER).exists() or self.stages()
        foreign = [] if is_ours else [name for name in _RESULTS if (self / name).exists()]
        foreign += [
            name
            for name in stages
            if not (self / name / 'stage.json').exists() and any((self / name).glob('[!.]*'))
        ]
        if foreign:
            raise InputError(
                f'{self / foreign[0]} is not from a run of mmi2v, and would be overwritten. '
                'Choose another folder for the results.'
            )


def _content_of(path: Path) -> str:
    return _content_in_state(path, state_of(Segment('', path), False, lambda: None))


@lru_cache(maxsize=4)  # a process that retrains would read the whole model at every run
def _content_in_state(path: Path, _state: str) -> str:
    return hash_files([path], lambda: None)

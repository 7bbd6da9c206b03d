"""Times whole commands against a plain script, with nothing cached but weights."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..fileio.items import IMAGE_SUFFIXES
from .loading import make_720p
from .timing import Row, seconds

_Command = Sequence[str | Path]

_MMI2V = (sys.executable, '-m', 'mmi2v')
_PLAIN_SCRIPT = (sys.executable, Path(__file__).with_name('plain_script.py'))


@dataclass
class Commands:
    """The rows that label with the default recipe. Each side runs once.

    Attributes:
        source: Class folders of photos.
        folder: Where files are made.
        recording_seconds: The length of the 720p recording.
    """

    source: Path
    videos: Sequence[Path]
    folder: Path
    recording_seconds: int

    def measure(self, name: str) -> Row:
        if name == 'adapt_cold':
            photos = [p for p in self.source.rglob('*') if p.suffix.lower() in IMAGE_SUFFIXES]
            files = [*photos, *self.videos]
            return self._compare(self._adapting(), files, len(files))
        if name == 'label_recording':
            recording = self._make_recording()
            ours: _Command = ['predict', self._finished_run(), recording, '--segments']
            return self._compare(ours, [recording, '--windows'], self.recording_seconds)
        videos = self.videos[:1] if name == 'label_one' else self.videos
        return self._compare(['predict', self._finished_run(), *videos], videos, len(videos))

    def _finished_run(self) -> Path:
        if not (self.folder / 'run').is_dir():  # `adapt_cold` leaves one
            self._execute([*_MMI2V, *self._adapting()])
        return self.folder / 'run'

    def _adapting(self) -> _Command:
        target = self.folder / 'target.txt'
        target.write_text(''.join(f'{video.absolute()}\n' for video in self.videos), 'utf-8')
        shutil.rmtree(self.folder / 'run', ignore_errors=True)
        return ['adapt', self.source, target, '--out', self.folder / 'run']

    def _make_recording(self) -> Path:
        clips = make_720p(self.videos[:10], self.folder / 'recording')
        listed = self.folder / 'recording' / 'clips.txt'
        listed.write_text(''.join(f'file {clip.name}\n' for clip in clips))
        recording = self.folder / 'recording.mp4'
        joining = ['-stream_loop', '-1', '-f', 'concat', '-i', str(listed), '-c', 'copy']
        self._execute(['ffmpeg', *joining, '-t', str(self.recording_seconds), recording])
        return recording

    def _compare(self, ours: _Command, plain: _Command, items: int) -> Row:
        our_time = seconds(lambda: self._execute([*_MMI2V, *ours]), wait_for_gpu=False)
        plain_time = seconds(lambda: self._execute([*_PLAIN_SCRIPT, *plain]), wait_for_gpu=False)
        return dict(ours=items / our_time, stock=items / plain_time, ratio=plain_time / our_time)

    def _execute(self, command: _Command) -> None:
        with tempfile.TemporaryDirectory(dir=self.folder) as cache:
            environment = os.environ | dict(MMI2V_CACHE=cache)
            done = subprocess.run(
                command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
        if done.returncode:
            raise InputError(f'A timed command failed: {done.stderr[-2000:]}')

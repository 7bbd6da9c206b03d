"""The one whole pass over a video, which finds out what its frames are."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from ..errors import InputError
from ..structures.segment import Segment
from .cache import read_array, write_array
from .frame_index import ROW, FrameIndex, rows_of
from .isolation import Heartbeat
from .playhead import Playhead
from .spans import blankness
from .store import FrameStore
from .tapping import FrameTap
from .truncation import is_truncated
from .video import ONLY_A_COVER, VideoFile, require_length_in_limit

FRAMES_BETWEEN_SAVES = 10_000


class Indexing:
    """A pass over a whole video. Once :meth:`frames` has ended, ``index`` and ``note`` are set."""

    index: FrameIndex
    note: str

    def __init__(
        self, whole: Segment, store: FrameStore, heartbeat: Heartbeat, tap: FrameTap | None = None
    ) -> None:
        self._tap = tap
        self._whole = whole
        self._store = store
        self._heartbeat = heartbeat
        self._begun_path = store.writable(store.index_path(f'{whole.digest}-begun'))

    def frames(self, pixels: bool) -> Iterator[np.ndarray | None]:
        """Each frame's picture. Without ``pixels``, it goes on where a broken pass last saved."""
        begun = None if pixels else read_array(self._begun_path)
        known = None if begun is None else FrameIndex(begun)
        rows = bytearray(known.rows.tobytes() if known else b'')
        with Playhead(self._whole.path, known, self._heartbeat) as playhead:
            first = playhead.go_to(len(known) - 1 if known else 0)
            video = playhead.video
            if self._tap:
                self._tap.foresee(self._whole, video, self._heartbeat)
            first_stamp = known.rows['stamp'][-1] if known else 0
            decoded = rows_of(video, chain([first], video.frames), first_stamp)
            for frame, row in islice(decoded, 1 if known else 0, None):
                if self._tap:
                    self._tap.see(len(rows) // ROW.itemsize, video, frame, float(row['stamp']))
                rows += row.tobytes()
                self._save_now_and_then(rows)
                yield video.painter.paint(frame, self._store.short_side) if pixels else None
            self.index = FrameIndex(np.frombuffer(rows, ROW))
            self.note = self._judge(video)
        with suppress(OSError):
            self._begun_path.unlink()

    def _save_now_and_then(self, rows: bytearray) -> None:
        count = len(rows) // ROW.itemsize
        require_length_in_limit(count)
        if count % FRAMES_BETWEEN_SAVES == 0:
            with suppress(OSError):  # no fault of the video's, and the last write will report it
                write_array(self._begun_path, np.frombuffer(bytes(rows), ROW))

    def _judge(self, video: VideoFile) -> str:
        """What is odd about the video. It is refused if it shows nothing."""
        count = len(self.index)
        if count == 1 and video.has_sound:
            raise InputError(ONLY_A_COVER)
        if reason := blankness(self.index, 0, count):
            raise InputError(reason)
        stated = video.stated_frames
        if is_truncated(self._whole.path):
            is_total_known = stated > count and not video.is_transport_stream
            return f'cut short: {count}{f" of {stated}" * is_total_known} frames decode'
        # With a variable frame rate, few frames may fill the time that the header states.
        if max(count, self.index.times[-1] * video.rate) < 0.8 * stated - 2:
            return f'trimmed or damaged: {count} frames decode, and its header says {stated}'
        if damaged := int(self.index.rows['is_damaged'].sum()) + bool(video.damaged):
            return f'cut or damaged: the decoder met errors at {damaged} of its {count} frames'
        return ''

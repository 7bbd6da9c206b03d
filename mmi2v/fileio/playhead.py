"""Reads any frame of a video, and is sure that it is that frame.

A decoder's own seeking returns the wrong frame, with no error, in many real files. So every frame
after a seek is checked against the index of a whole pass, and a file that fails is read from its
start.
"""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

import av
import numpy as np

from .frame_index import FrameIndex, checksum_of
from .video import VideoFile

_FRAMES_WORTH_A_SEEK = 30
_KEY_FRAMES_TO_TRY = 2  # MPEG streams land just after the one that they are asked for
_FRAMES_TO_A_KEY_FRAME = 600


class Playhead:
    """A position in a video, for use in a ``with`` block. Going forwards is cheap.

    Args:
        index: Of the whole video or its beginning. Without one, it never seeks.
        on_frame: Called for each frame that is decoded.
    """

    video: VideoFile
    _frame: av.VideoFrame
    _position: int
    _has_jumped: bool

    def __init__(
        self, path: Path, index: FrameIndex | None, on_frame: Callable[[], object] = lambda: None
    ) -> None:
        self._path = path
        self._index = index
        self._on_frame = on_frame
        self._open()

    def __enter__(self) -> Playhead:
        return self

    def __exit__(self, *_: object) -> None:
        self.video.close()

    def picture(self, position: int, short_side: int | None = None) -> np.ndarray:
        frame = self.go_to(position)
        return self.video.painter.paint(frame, short_side)

    def go_to(self, position: int) -> av.VideoFrame:
        """The frame at ``position``. ``video.frames`` then goes on after it.

        Raises:
            IndexError: If the video ends first.
        """
        self._jump_towards(position)
        while self._position < position:
            frame = next(self.video.frames, None)
            self._on_frame()
            if self._has_jumped and not self._is_next(frame):
                self._give_up_seeking()
            elif frame is None:
                raise IndexError(f'{self._path} has no frame {position}.')
            else:
                self._frame = frame
                self._position += 1
        return self._frame

    def _open(self) -> None:
        self.video = VideoFile(self._path)
        self._frame = next(self.video.frames)
        self._position = 0
        self._has_jumped = False

    def _rewind(self) -> None:
        self.video.close()
        self._open()

    def _give_up_seeking(self) -> None:
        self._index = None
        self._rewind()

    def _jump_towards(self, position: int) -> None:
        is_behind = position < self._position
        keys = self._index.key_frames_up_to(position) if self._index else np.empty(0)
        nearest = keys[-1] if len(keys) else 0
        if nearest > (0 if is_behind else self._position) + _FRAMES_WORTH_A_SEEK:
            for key in keys[::-1][:_KEY_FRAMES_TO_TRY]:
                if self._seek(int(key)) and self._position <= position:
                    return
            # Landing too late is to be expected near the start of a stream.
            if len(keys) > _KEY_FRAMES_TO_TRY:
                self._index = None
            self._rewind()
        elif is_behind:
            self._rewind()

    def _seek(self, key: int) -> bool:
        """Whether it has landed on a key frame that the index knows."""
        assert self._index
        self.video.seek(self._index.rows['stamp'][key])
        nearby = islice(self.video.frames, _FRAMES_TO_A_KEY_FRAME)
        frame = next((frame for frame in nearby if frame.key_frame), None)
        if frame is None or (found := self._index.find_key_frame(self.video, frame)) is None:
            return False
        self._frame = frame
        self._position = found
        self._has_jumped = True
        return True

    def _is_next(self, frame: av.VideoFrame | None) -> bool:
        assert self._index
        if frame is None or self._position + 1 >= len(self._index):
            return False
        return self._index.rows['checksum'][self._position + 1] == checksum_of(self.video, frame)

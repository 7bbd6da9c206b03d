"""Opens a video's main stream and decodes it, passing over damaged packets."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from ..errors import InputError
from .painter import Painter

MAX_VIDEO_SIDE = 8192
MAX_VIDEO_FRAMES = 2_000_000
ONLY_A_COVER = 'it has sound and a cover picture, but no video'
_HIGHEST_REAL_RATE = 480
_USUAL_RATE = 25
# Before version 19, PyAV refuses a file whose tags aren't UTF-8 unless it is told not to.
_ANY_TAGS: dict = {'metadata_errors': 'ignore'} if int(av.__version__.split('.')[0]) < 19 else {}


class VideoFile:
    """An open video, for use in a ``with`` block.

    Attributes:
        frames: The decoder's frames from the start, or from the last :meth:`seek`.
        painter: Makes pictures of them.
        rate: Frames a second by the header. The frames' own stamps are more reliable.
        stated_frames: The header's count, which is often wrong, or 0 if it has none.
        damaged: How many packets and frames have had errors since this was last set to 0.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._container = _open(path)
        except OSError:
            raise
        except av.FFmpegError as error:
            raise InputError('no video stream can be opened in it') from error
        try:
            self._start()
        except InputError:
            self.close()
            raise

    def _start(self) -> None:
        stream = self._stream = _main_stream(self._container)
        stream.codec_context.thread_count = 1  # files are decoded side by side instead
        self.width = stream.codec_context.width
        self.height = stream.codec_context.height
        if max(self.width, self.height) > MAX_VIDEO_SIDE:
            size = f'{self.width}x{self.height}'
            raise InputError(f'its frames are {size}, over the limit of {MAX_VIDEO_SIDE} a side')
        self.has_sound = bool(self._container.streams.audio)
        self.is_transport_stream = self._container.format.name == 'mpegts'
        self.rate = float(stream.average_rate or stream.guessed_rate or _USUAL_RATE)
        self.stated_frames = self._stated_frames()
        require_length_in_limit(self.stated_frames)
        self.damaged = 0
        rest = self._decode()
        if (first := next(rest, None)) is None:
            raise InputError('none of its frames can be decoded')
        self.painter = Painter(first, float(stream.sample_aspect_ratio or 1))
        self.frames: Iterator[av.VideoFrame] = chain([first], rest)

    def __enter__(self) -> VideoFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.close()

    def pictures(self, short_side: int | None = None) -> Iterator[np.ndarray]:
        return (self.painter.paint(frame, short_side) for frame in self.frames)

    def seconds_of(self, frame: av.VideoFrame | av.Packet) -> float:
        """The frame's stamp on a player's clock, which starts at 0. NaN if it has none."""
        if frame.pts is None:
            return float('nan')
        return frame.pts * self._tick - self._clock_start

    def packet_stamps(self, on_packet: Callable[[], object]) -> np.ndarray:
        """The likely stamps of all frames, found without decoding any."""
        stamps: list[float] = []
        with suppress(av.FFmpegError), _open(self._path) as container:
            for packet in container.demux(container.streams[self._stream.index]):
                on_packet()
                if packet.size and not packet.is_discard:
                    stamps.append(self.seconds_of(packet))
                    require_length_in_limit(len(stamps))
        return np.arange(len(stamps)) / self.rate if np.isnan(stamps).any() else np.sort(stamps)

    def seek(self, seconds: float) -> None:
        """Go near a key frame's stamp. Many files land elsewhere, so check what follows."""
        stamp = round((seconds + self._clock_start) / self._tick)
        try:
            self._container.seek(stamp, stream=self._stream)
        except av.FFmpegError:
            self.frames = iter(())
        else:
            self.frames = self._decode()

    @property
    def _tick(self) -> float:
        return float(self._stream.time_base or 1)

    @property
    def _clock_start(self) -> float:
        return (self._container.start_time or 0) / av.time_base

    def _stated_frames(self) -> int:
        if self.rate > _HIGHEST_REAL_RATE:  # it is the clock's rate, such as 1,000
            return 0
        seconds = (self._container.duration or 0) / av.time_base
        return self._stream.frames or max(round(seconds * self.rate), 0)

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._packets():
            try:
                frames = self._stream.codec_context.decode(packet)
            except av.FFmpegError:
                self.damaged += 1
                continue
            self.damaged += sum(frame.is_corrupt for frame in frames)
            yield from frames

    def _packets(self) -> Iterator[av.Packet | None]:
        """Ends with ``None``, at which the decoder gives up the frames that it holds back."""
        try:
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)
        except av.InvalidDataError, av.EOFError:
            self.damaged += 1
        yield None


def require_length_in_limit(frames: int) -> None:
    if frames > MAX_VIDEO_FRAMES:
        raise InputError(f'it is over the limit of {MAX_VIDEO_FRAMES:,} frames')


def _open(path: Path) -> InputContainer:
    return av.open(str(path.absolute()), 'r', **_ANY_TAGS)


def _main_stream(container: InputContainer) -> av.VideoStream:
    """The stream that a player shows: a moving one, marked as the default, or else the largest."""
    streams = [stream for stream in container.streams.video if stream.codec_context]
    films = [stream for stream in streams if not stream.disposition & Disposition.attached_pic]
    if not films:
        is_song = streams and container.streams.audio
        raise InputError(ONLY_A_COVER if is_song else 'no video stream can be opened in it')

    def rank(stream: av.VideoStream) -> tuple[bool, bool, int]:
        is_default = bool(stream.disposition & Disposition.default)
        area = stream.codec_context.width * stream.codec_context.height
        return stream.frames != 1, is_default, area

    return max(films, key=rank)

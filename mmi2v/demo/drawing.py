"""Draws labelled source files and shifted target videos as real JPEG and MP4 files."""

from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np

from ..fileio.keeping import keep_if_changed, remember_written, write_keeping

SIDE = 64
FRAMES = 16
SHAPES = ('cross', 'disc', 'ring', 'triangle')
MOTIONS = ('grow', 'left', 'right', 'shrink')

Frames = list[np.ndarray]
Painter = Callable[[np.random.Generator, str, bool], Frames]


def draw_shapes(root: Path, photos: int = 30, videos: int = 20, seed: int = 0) -> Path:
    """Bright photos of shapes, and dim, noisy videos in which the shape is often out of view.

    ``photos`` and ``videos`` count per class. The result is ``root`` with ``source/<class>/``,
    ``target/`` and ``answers.csv`` in it.
    """
    return _draw_set(root, SHAPES, _shape_frames, photos, videos, seed)


def draw_motions(root: Path, source: int = 20, target: int = 15, seed: int = 0) -> Path:
    """Videos in both domains, whose classes differ only in the order of their frames.

    ``left`` is ``right`` played backwards, and ``shrink`` is ``grow``. All four visit the same
    places and sizes, so a single frame is at chance.
    """
    return _draw_set(root, MOTIONS, _motion_frames, source, target, seed)


def write_video(path: Path, frames: Iterable[np.ndarray], codec: str = 'mp4v') -> None:
    """Write RGB frames at 25 a second."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = None
    for frame in frames:
        size = (frame.shape[1], frame.shape[0])
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, size)
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    if writer:
        writer.release()


def _write_video_keeping(path: Path, frames: Frames) -> None:
    keep_if_changed(path)
    write_video(path, frames)
    remember_written(path)


def _draw_set(
    root: Path, classes: tuple[str, ...], paint: Painter, source: int, target: int, seed: int
) -> Path:
    rng = np.random.default_rng(seed)
    for name in classes:
        folder = root / 'source' / name
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(source):
            frames = paint(rng, name, False)
            if len(frames) == 1:
                encoded = cv2.imencode('.jpg', frames[0][..., ::-1])[1]
                write_keeping(folder / f'{number:03}.jpg', encoded.tobytes())
            else:
                _write_video_keeping(folder / f'{number:03}.mp4', frames)
    answers = ['path,label']
    for number, name in enumerate(rng.permutation(classes * target)):
        _write_video_keeping(root / 'target' / f'{number:03}.mp4', paint(rng, name, True))
        answers.append(f'{number:03}.mp4,{name}')
    write_keeping(root / 'answers.csv', '\n'.join(answers) + '\n')
    return root


def _shape_frames(rng: np.random.Generator, shape: str, is_target: bool) -> Frames:
    scene = _scenery(rng)
    colour = rng.uniform(170, 255, 3)
    radius = rng.uniform(13, 19)
    start, end = rng.uniform(22, SIDE - 22, (2, 2))
    if not is_target:
        return [_paint(scene, shape, start, radius, colour)]
    frames = [_paint(scene, shape, at, radius, colour) for at in np.linspace(start, end, FRAMES)]
    gap = rng.integers(2, 6)
    first = rng.integers(FRAMES - 5)
    frames[first : first + gap] = [scene] * gap
    return _degrade(rng, frames)


def _motion_frames(rng: np.random.Generator, motion: str, is_target: bool) -> Frames:
    scene = _scenery(rng)
    colour = rng.uniform(170, 255, 3)
    ramp = np.linspace(0, 1, FRAMES)
    held = np.full(FRAMES, rng.uniform())
    ramp = ramp[::-1] if motion in ('left', 'shrink') else ramp
    place, size = (ramp, held) if motion in ('left', 'right') else (held, ramp)
    y = rng.uniform(24, SIDE - 24)
    frames = [
        _paint(scene, 'disc', np.array([18 + 28 * x, y]), 5 + 12 * r, colour)
        for x, r in zip(place, size, strict=True)
    ]
    return _degrade(rng, frames) if is_target else frames


def _scenery(rng: np.random.Generator) -> np.ndarray:
    patches = rng.integers(20, 110, (5, 5, 3), dtype=np.uint8)
    return cv2.resize(patches, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _paint(
    scene: np.ndarray, shape: str, centre: np.ndarray, radius: float, colour: np.ndarray
) -> np.ndarray:
    frame = scene.copy()
    ink = colour.tolist()
    bits = 4  # sixteenths of a pixel: smooth motion

    def points(*offsets: tuple[float, float]) -> np.ndarray:
        return ((centre + radius * np.array(offsets)) * 2**bits).astype(np.int32)

    if shape == 'cross':
        arms = [points((-1, 0), (1, 0)), points((0, -1), (0, 1))]
        cv2.polylines(frame, arms, False, ink, 5, cv2.LINE_AA, bits)
    elif shape == 'triangle':
        cv2.fillPoly(frame, [points((0, -1), (1, 0.8), (-1, 0.8))], ink, cv2.LINE_AA, bits)
    else:
        width = 4 if shape == 'ring' else cv2.FILLED
        at = points((0, 0))[0].tolist()
        cv2.circle(frame, at, int(radius * 2**bits), ink, width, cv2.LINE_AA, bits)
    return frame


def _degrade(rng: np.random.Generator, frames: Frames) -> Frames:
    """The target's camera: soft, flat, tinted and noisy."""
    clip = np.stack([cv2.GaussianBlur(frame, (0, 0), 1.2) for frame in frames])
    clip = clip * np.array([0.35, 0.5, 0.4]) + 45 + rng.normal(0, 4, clip.shape)
    return list(clip.clip(0, 255).astype(np.uint8))

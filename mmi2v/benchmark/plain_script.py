"""The peer for labelling: X-CLIP with decord and ``transformers``, each at its defaults.

It runs as a file, so that it imports nothing of mmi2v's.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import decord
import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

ENCODER = 'microsoft/xclip-base-patch32'
FRAMES = 8
WINDOW_SECONDS = 2
STEP_SECONDS = 1


def clips_of(path: Path, in_windows: bool) -> Iterator[list[np.ndarray]]:
    if path.suffix.lower() in Image.registered_extensions():
        yield [np.asarray(Image.open(path).convert('RGB'))] * FRAMES
        return
    video = decord.VideoReader(str(path))
    if in_windows:
        yield from windows_of(video)
    else:
        indices = np.linspace(0, len(video) - 1, FRAMES).astype(int)
        yield list(video.get_batch(indices).asnumpy())


def windows_of(video: decord.VideoReader) -> Iterator[list[np.ndarray]]:
    """Windows overlap. Frames are read in order, since each step back would decode them again."""
    rate = video.get_avg_fps()
    length = round(WINDOW_SECONDS * rate)
    starts = np.arange(0, len(video) - length + 1, round(STEP_SECONDS * rate))
    windows = np.linspace(starts, starts + length - 1, FRAMES, axis=1).astype(int)
    wanted = iter(np.unique(windows).tolist())
    held: dict[int, np.ndarray] = {}
    for indices in windows.tolist():
        while indices[-1] not in held:
            index = next(wanted)
            held[index] = video[index].asnumpy()
        held = {index: frame for index, frame in held.items() if index >= indices[0]}
        yield [held[index] for index in indices]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('files', nargs='+', type=Path)
    parser.add_argument('--windows', action='store_true')
    given = parser.parse_args()
    processor = AutoProcessor.from_pretrained(ENCODER)
    device = 'cuda' if torch.cuda.is_available() else 'cpu'
    model = AutoModel.from_pretrained(ENCODER).to(device)
    for path in given.files:
        for frames in clips_of(path, given.windows):
            pixels = processor.image_processor(frames, return_tensors='pt').pixel_values
            with torch.inference_mode():
                embedding = model.get_video_features(pixels.to(device)).pooler_output
            print(path, int(embedding.argmax()))  # a linear head would cost no more


if __name__ == '__main__':
    main()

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
    rate = video.get_avg_fps()
    length = round(WINDOW_SECONDS * rate) if in_windows else len(video)
    for start in range(0, len(video) - length + 1, round(STEP_SECONDS * rate)):
        indices = np.linspace(start, start + length - 1, FRAMES).astype(int)
        yield list(video.get_batch(indices).asnumpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('files', nargs='+', type=Path)
    parser.add_argument('--windows', action='store_true')
    given = parser.parse_args()
    processor = AutoProcessor.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER)
    for path in given.files:
        for frames in clips_of(path, given.windows):
            pixels = processor.image_processor(frames, return_tensors='pt').pixel_values
            with torch.inference_mode():
                embedding = model.get_video_features(pixels).pooler_output
            print(path, int(embedding.argmax()))  # a linear head would cost no more


if __name__ == '__main__':
    main()

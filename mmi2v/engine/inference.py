"""Runs a recognizer over videos, one in each pass, shared out over the ranks."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from ..acceleration.fusing import FusedBlocks
from ..acceleration.threads import torch_pool
from ..datasets.pipeline import Pipeline, clips_of
from ..datasets.samples import Samples
from ..distributed import rank_and_world
from ..errors import TrainingError
from ..log import progress
from ..models.recognizers.two_stream import predict_clips
from ..seeds import derive_seed
from ..upstream.convolution import repair_convolutions
from .processes import from_all_ranks

_MOST_AT_ONCE = 4  # each holds its own activations


class Outputs(NamedTuple):
    """``scores`` is ``(N, C)``. By stream, ``features`` is ``(N, D)`` and ``guesses`` ``(N,)``."""

    scores: np.ndarray
    features: dict[str, np.ndarray]
    guesses: dict[str, np.ndarray]


@dataclass
class VideoDataset(Dataset):
    """One clip of each video. ``seed`` matters only to a pipeline that draws."""

    samples: Samples
    pipeline: Pipeline
    original: bool = True
    seed: int = 0

    def results(self, index: int) -> dict:
        seed = derive_seed(self.seed, self.samples.media[index].digest)
        reader = self.samples.reader(index, self.original)
        return self.pipeline(reader, self.samples.clip, seed, seed + 1)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        return clips_of(self.results(index))


@dataclass
class Predictor:
    """It keeps copies of the weights, so make a new one after they change.

    Attributes:
        compiled: Then the recognizer's layers are left alone, and it stays on one thread.
    """

    recognizer: nn.Module
    autocast: torch.dtype | None = None
    workers: int = 0
    compiled: bool = False

    def __post_init__(self) -> None:
        repair_convolutions(self.recognizer)
        self._device = next(self.recognizer.parameters()).device
        self._fused = FusedBlocks(self.recognizer)

    def one(self, clips: dict[str, Tensor]) -> tuple[Tensor, dict]:
        """See ``predict_clips``."""
        with self._evaluating():
            return self._predict(clips)

    def all(self, videos: VideoDataset, what: str) -> Outputs:
        """Every rank must call this, and each gets the outputs for all videos."""
        rank, world = rank_and_world()
        count = len(videos.samples)
        parts = from_all_ranks(self._run(videos, range(rank, count, world), what))
        return _stack([parts[index % world][index // world] for index in range(count)])

    def some(self, videos: VideoDataset, indices: Sequence[int], what: str) -> Outputs:
        """The outputs for some videos, on this rank alone."""
        return _stack(self._run(videos, indices, what))

    def _run(self, videos: VideoDataset, indices: Sequence[int], what: str) -> list[tuple]:
        with self._evaluating(), ExitStack() as held:
            if (at_once := self._videos_at_once(videos)) > 1:
                pool = held.enter_context(torch_pool(at_once, torch.get_num_threads() // at_once))
                rows = pool.map(lambda index: self._row(videos[index]), indices)
            else:
                pinned = self.workers > 0 and torch.cuda.is_available()
                loader = DataLoader(
                    videos, None, sampler=indices, num_workers=self.workers, pin_memory=pinned
                )
                rows = map(self._row, loader)
            return list(progress(rows, what, len(indices)))

    def _videos_at_once(self, videos: VideoDataset) -> int:
        """Stock transforms share one random generator, and a head alone is too quick to gain."""
        pipeline = videos.pipeline
        stays_alone = self.workers or self.compiled or pipeline.has_foreign or pipeline.cached_views
        if stays_alone or self._device.type != 'cpu':
            return 1
        threads = torch.get_num_threads()
        return max(count for count in range(1, _MOST_AT_ONCE + 1) if threads % count == 0)

    def _row(self, clips: dict[str, Tensor]) -> tuple:
        scores, streams = self._predict(clips)
        # Copies, since thousands of small views would keep their large bases alive.
        features = {name: out[0][0].cpu().numpy().copy() for name, out in streams.items()}
        guesses = {
            name: int(out[1][0].mean(0)[: len(scores)].argmax()) for name, out in streams.items()
        }
        return scores.cpu().numpy().copy(), features, guesses

    def _predict(self, clips: dict[str, Tensor]) -> tuple[Tensor, dict]:
        clips = {name: clip.to(self._device, non_blocking=True) for name, clip in clips.items()}
        with torch.no_grad(), torch.autocast(self._device.type, self.autocast, bool(self.autocast)):
            return predict_clips(self.recognizer, clips)

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        was_training = self.recognizer.training
        self.recognizer.eval()
        with nullcontext() if self.compiled else self._fused.in_use():
            yield
        self.recognizer.train(was_training)


def _stack(rows: list[tuple]) -> Outputs:
    scores, features, guesses = zip(*rows, strict=True)
    if not np.isfinite(scores).all():
        raise TrainingError("The model's scores are not finite, so it can label nothing.")
    by_stream = (
        {stream: np.stack([row[stream] for row in column]) for stream in column[0]}
        for column in (features, guesses)
    )
    return Outputs(np.stack(scores), *by_stream)

"""Runs a recognizer over videos, one in each pass, shared out over the ranks."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from ..acceleration.fusing import FusedBlocks
from ..acceleration.hardware import cpu_has_bfloat16
from ..acceleration.threads import torch_pool
from ..datasets.cross_domain_dataset import SingleView
from ..distributed import rank_and_world
from ..labelling.graph import Graph
from ..log import progress
from ..models.heads.kinds import OpenSetHead
from ..models.recognizers.two_stream import StreamOutput, predict_clips, streams_of
from ..predictions import require_finite
from ..structures.batch import Clips
from ..upstream.convolution import repair_convolutions
from .processes import from_all_ranks

_VIDEOS_PER_WORKER = 4
_MOST_AT_ONCE = 4  # each holds its own activations


class Outputs(NamedTuple):
    """What a recognizer makes of ``N`` videos.

    Attributes:
        scores: ``(N, C)``, the classes' probabilities.
        none: ``(N,)``, the probability of no class. It is 0 unless the head is an open-set one.
        features, logits: ``(N, D)`` and ``(N, K)``, by stream.
    """

    scores: np.ndarray
    none: np.ndarray
    features: dict[str, np.ndarray]
    logits: dict[str, np.ndarray]

    @classmethod
    def joined(cls, parts: Sequence[Outputs]) -> Outputs:
        streams = parts[0].features
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.none for part in parts]),
            {name: np.concatenate([part.features[name] for part in parts]) for name in streams},
            {name: np.concatenate([part.logits[name] for part in parts]) for name in streams},
        )


class _Row(NamedTuple):
    scores: np.ndarray
    features: dict[str, np.ndarray]
    logits: dict[str, np.ndarray]


class Predictor:
    """A recognizer made ready for labelling. Make a new one after its weights have changed.

    Args:
        autocast: The type to compute in, where this machine is fast at it.
        workers: Loader processes.
        head: A graph that stands in for the recognizer on cached features, in :meth:`all`.
    """

    def __init__(
        self,
        recognizer: nn.Module,
        autocast: torch.dtype | None = None,
        workers: int = 0,
        head: Graph | None = None,
    ) -> None:
        self._head = head
        repair_convolutions(recognizer)
        self.recognizer = recognizer
        self.workers = workers
        self._device = next(recognizer.parameters()).device
        is_emulated = self._device.type == 'cpu' and not cpu_has_bfloat16()
        self._autocast = None if is_emulated else autocast
        # A compiled model's layers must be left alone, and it stays on one thread.
        self._is_compiled = any(part._compiled_call_impl for part in recognizer.modules())
        self._fused = FusedBlocks(recognizer)

    def single(self, clips: Clips) -> tuple[Tensor, dict[str, StreamOutput]]:
        """See ``predict_clips``."""
        with self._evaluating():
            return self._predict(clips)

    def all(self, videos: SingleView, what: str) -> Outputs:
        """Every rank must call this, and each gets the outputs for all videos."""
        rank, world = rank_and_world()
        parts = from_all_ranks(self._run(videos, range(rank, len(videos), world), what))
        rows = [parts[index % world][index // world] for index in range(len(videos))]
        scores = np.stack([row.scores for row in rows])
        require_finite(scores)
        streams = streams_of(self.recognizer)
        is_open_set = isinstance(streams['rgb'].cls_head, OpenSetHead)
        return Outputs(
            scores=scores,
            none=(1 - scores.sum(1)).clip(0) * is_open_set,
            features={name: np.stack([row.features[name] for row in rows]) for name in streams},
            logits={name: np.stack([row.logits[name] for row in rows]) for name in streams},
        )

    def _run(self, videos: SingleView, indices: Sequence[int], what: str) -> list[_Row]:
        with self._evaluating(), ExitStack() as held:
            if (at_once := self._videos_at_once(videos)) > 1:
                pool = held.enter_context(torch_pool(at_once, torch.get_num_threads() // at_once))
                rows = pool.map(lambda index: self._row(videos[index]), indices)
            else:
                rows = map(self._row, self._loader(videos, indices))
            return list(progress(rows, what, len(indices)))

    def _loader(self, videos: SingleView, indices: Sequence[int]) -> DataLoader:
        workers = min(self.workers, len(indices) // _VIDEOS_PER_WORKER)
        return DataLoader(
            videos,
            batch_size=None,
            sampler=indices,
            num_workers=workers,
            # mmengine makes `spawn` the default, under which each worker imports torch anew.
            multiprocessing_context='fork' if workers else None,
            pin_memory=workers > 0 and self._device.type == 'cuda',
        )

    def _videos_at_once(self, videos: SingleView) -> int:
        is_head_alone = bool(videos.pipeline.cached_views)  # too quick to gain
        if self.workers or self._is_compiled or is_head_alone or self._device.type != 'cpu':
            return 1
        threads = torch.get_num_threads()
        return max(count for count in range(1, _MOST_AT_ONCE + 1) if threads % count == 0)

    def _row(self, clips: Clips) -> _Row:
        if self._head:
            own_scores, pooled, own_logits = map(np.copy, self._head.run(clips['rgb'][0].numpy()))
            return _Row(own_scores, dict(rgb=pooled), dict(rgb=own_logits))
        scores, streams = self._predict(clips)
        features = {name: _copied(output.features) for name, output in streams.items()}
        logits = {name: _copied(output.logits.mean(0)) for name, output in streams.items()}
        return _Row(_copied(scores), features, logits)

    def _predict(self, clips: Clips) -> tuple[Tensor, dict[str, StreamOutput]]:
        clips = {name: clip.to(self._device, non_blocking=True) for name, clip in clips.items()}
        precision = torch.autocast(self._device.type, self._autocast, bool(self._autocast))
        with torch.no_grad(), precision:
            return predict_clips(self.recognizer, clips)

    @contextmanager
    def _evaluating(self) -> Iterator[None]:
        was_training = self.recognizer.training
        self.recognizer.eval()
        with nullcontext() if self._is_compiled else self._fused.in_use():
            yield
        self.recognizer.train(was_training)


def _copied(values: Tensor) -> np.ndarray:
    """Thousands of small views would keep their large bases alive."""
    return values.float().cpu().numpy().copy()

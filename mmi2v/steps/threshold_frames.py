"""How CycDA (Lin et al., ECCV 2022) turns the scores of frames into labels of videos."""

from dataclasses import dataclass, replace

import numpy as np
from mmaction.registry import TASK_UTILS

from ..distributed import rank_and_world
from ..engine.processes import from_all_ranks
from ..errors import InputError
from ..log import progress
from ..stages import Stage, Step
from ..structures.tables import Labels, keys_of


@TASK_UTILS.register_module()
@dataclass(eq=False)
class ThresholdFrames(Step):
    """The labelling of each target video by its confident frames alone.

    The videos that have such a frame are selected, and the others keep the label of all their
    frames. Under a head that doesn't classify single frames, a video's views stand for them.

    Attributes:
        share: The threshold is set so that this share of the videos has a confident frame.
    """

    writes = ('labels',)
    adapts = True

    share: float = 0.8

    def __post_init__(self) -> None:
        if not 0 < self.share <= 1:
            raise InputError(f'share must be above 0 and 1 at most, not {self.share}.')

    def run(self, stage: Stage) -> None:
        target = stage.domains.target.segments
        videos = stage.model.test_videos(stage.recognizer, target, 'the target')
        predictor = stage.model.predictor(stage.recognizer)
        rank, world = rank_and_world()
        # Frames' scores are large, so they stay on their rank.
        frame_scores = {}
        own = range(rank, len(videos), world)
        for index in progress(own, 'Labelling the frames', len(own)):
            logits = predictor.single(videos[index])[1]['rgb'].logits
            frame_scores[index] = logits.softmax(1)[:, : len(stage.classes)].cpu().numpy()

        peaks = _gathered({index: scores.max() for index, scores in frame_scores.items()})
        threshold = np.sort(peaks)[-max(int(self.share * len(peaks) + 1e-9), 1)]
        means = {index: confident_mean(scores, threshold) for index, scores in frame_scores.items()}
        labels = Labels.from_scores(keys_of(target), _gathered(means), self.name)
        stage.write('labels', replace(labels, selected=peaks >= threshold))


def confident_mean(scores: np.ndarray, threshold: float) -> np.ndarray:
    """The mean of the ``(frames, C)`` rows that reach the threshold, or of all if none does."""
    confident = scores.max(1) >= threshold
    return scores[confident].mean(0) if confident.any() else scores.mean(0)


def _gathered(own: dict[int, np.ndarray]) -> np.ndarray:
    """All ranks' values, in the order of their keys."""
    merged = {index: value for part in from_all_ranks(own) for index, value in part.items()}
    return np.stack([merged[index] for index in range(len(merged))])

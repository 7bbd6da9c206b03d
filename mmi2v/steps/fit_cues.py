import torch
from mmaction.registry import TASK_UTILS

from ..log import logger
from ..stages import Stage, Step


@TASK_UTILS.register_module()
class FitCues(Step):
    """The fitting of the model's ``CueBlendNeck`` to the source."""

    def run(self, stage: Stage) -> None:
        source = stage.domains.source
        neck = stage.recognizer.neck
        videos = stage.model.test_videos(stage.recognizer, source.segments, 'the source')
        cues = torch.cat([neck.cues(videos[index]['rgb']) for index in range(len(videos))])
        all_videos = all(segment.kind != 'image' for segment in source.segments)
        weights = neck.fit(cues, torch.tensor(source.labels), all_videos)
        logger.info(f'Using {", ".join(f"{cue} ({w:g})" for cue, w in weights.items() if w)}')

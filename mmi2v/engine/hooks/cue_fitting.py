from typing import Any

import torch
from mmaction.registry import HOOKS
from mmengine.hooks import Hook

from ...log import logger


@HOOKS.register_module()
class CueFittingHook(Hook):
    """Fits the model's ``CueBlendNeck`` to the source before training."""

    uses_test_pipeline = True

    def before_run(self, runner: Any) -> None:
        source, neck = runner.stage.domains.source, runner.adaptor.recognizer.neck
        videos = runner.stage.test_videos(source.media, 'the source')
        cues = torch.cat([neck.cues(videos[index]['rgb']) for index in range(len(source.media))])
        all_videos = all(media.kind != 'image' for media in source.media)
        weights = neck.fit(cues, torch.tensor(source.labels), all_videos)
        logger.info(f'Using {", ".join(f"{cue} ({w:g})" for cue, w in weights.items() if w)}')

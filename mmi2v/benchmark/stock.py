"""The same work with mmaction2's own pipeline, recognizer and optimiser wrapper."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from mmaction.registry import MODELS
from mmengine.dataset import Compose, pseudo_collate
from mmengine.device import get_device
from mmengine.optim import build_optim_wrapper
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms import v2

from ..models import DomainAdaptor
from ..models.objectives import Branch, Iteration
from ..models.recognizers.building import complete_model, without_weights
from ..stages import Stage

_RAND_AUGMENT = v2.RandAugment()


def _rand_augment(results: dict) -> dict:
    """mmaction's wrappers of imgaug and pytorchvideo fail with current libraries."""
    clip = torch.from_numpy(np.stack(results['imgs'])).permute(0, 3, 1, 2)
    return results | dict(imgs=list(_RAND_AUGMENT(clip).permute(0, 2, 3, 1).numpy()))


def _reading(frames: int) -> list:
    sample = dict(type='SampleFrames', clip_len=frames, frame_interval=1, num_clips=1)
    # Key frames alone would be faster to read, but are not the frames that were asked for.
    return [dict(type='DecordInit'), sample, dict(type='DecordDecode', mode='accurate')]


def _viewing(frames: int, size: int, strong: bool) -> list:
    """It crops before it resizes, which is the quicker order."""
    return [
        dict(type='RandomResizedCrop', area_range=(0.5, 0.6)),
        dict(type='Resize', scale=(size, size), keep_ratio=False),
        dict(type='Flip'),
        *([_rand_augment] if strong else []),
        dict(type='FormatShape', input_format='NCTHW' if frames > 1 else 'NCHW'),
        dict(type='PackActionInputs'),
    ]


class StockViews:
    """Views of a video. A stock pipeline gives one view, so by default each decodes for itself.

    Args:
        strong: For each view, whether it gets RandAugment.
        one_read: Share one decoding, as a user could with a transform of their own.
    """

    def __init__(
        self, frames: int, size: int, strong: Sequence[bool], one_read: bool = False
    ) -> None:
        self.read = Compose(_reading(frames))
        self.one_read = one_read
        self.views = [Compose(_viewing(frames, size, is_strong)) for is_strong in strong]

    def __call__(self, path: Path) -> list[dict]:
        start = dict(filename=str(path), start_index=0, modality='RGB', label=0)
        if self.one_read:
            decoded = self.read(start)
            return [view(dict(decoded)) for view in self.views]
        return [view(self.read(dict(start))) for view in self.views]


class _Batches(Dataset):
    def __init__(self, stage: Stage, branches: Sequence[str], steps: int) -> None:
        self.paths = [segment.path for segment in stage.domains.target.segments]
        self.sizes = {
            name: stage.settings.samples[stage.settings.branches[name].samples] for name in branches
        }
        frames = stage.model.clip.frames
        size = stage.model.clip.height_width[0]
        self.views = {name: StockViews(frames, size, [name == 'strong']) for name in branches}
        self.steps = steps

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, step: int) -> dict:
        batch = {}
        for name, view in self.views.items():
            size = self.sizes[name].global_batch_size
            indices = [index % len(self.paths) for index in range(step * size, (step + 1) * size)]
            batch[name] = indices, pseudo_collate([view(self.paths[i])[0] for i in indices])
        return batch


class StockTrainer:
    """Takes the steps of a stage. Its losses and bank are copies of the stage's own."""

    def __init__(self, stage: Stage, adaptor: DomainAdaptor, steps: int) -> None:
        config = complete_model(
            stage.settings.model, len(stage.classes), stage.model.clip.height_width
        )
        self.recognizer = MODELS.build(without_weights(config)[0])
        self.objectives = copy.deepcopy(list(adaptor.active_objectives().values()))
        self.banks = copy.deepcopy(adaptor.memory.banks_of('rgb'))
        self.model = nn.ModuleList([self.recognizer, *self.objectives])
        self.model.to(get_device()).train()
        self.optimizer = build_optim_wrapper(self.model, stage.settings.optim_wrapper)
        self.batches: Iterator = iter(
            DataLoader(
                _Batches(stage, adaptor.needed_branches(False), steps),
                batch_size=None,
                num_workers=stage.model.workers,
                pin_memory=torch.cuda.is_available(),
            )
        )

    def step(self) -> None:
        objectives = self.objectives
        with self.optimizer.optim_context(self.model):
            branches = {}
            for name, (indices, data) in next(self.batches).items():
                with torch.set_grad_enabled(any(name in each.reads for each in objectives)):
                    branches[name] = self._run(name, indices, data)
        step = Iteration(branches, self.banks, progress=0.5)
        self.optimizer.update_params(
            sum(each.loss_weight * each(step)['loss'] for each in objectives)
        )

    def _run(self, name: str, indices: list[int], data: dict) -> Branch:
        recognizer = self.recognizer
        inputs = recognizer.data_preprocessor(data, training=True)['inputs']
        maps, head_arguments = recognizer.extract_feat(inputs)
        logits = recognizer.cls_head(maps, **head_arguments)
        features = maps.flatten(2).mean(2)
        slots = torch.as_tensor(indices, device=logits.device)
        if name in self.banks:
            self.banks[name].write(slots, features.float(), logits.argmax(1))
        return Branch(features.float(), logits.float(), slots, slots % 2)

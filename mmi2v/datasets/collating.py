"""Turns what a loader yields, of our datasets or of mmaction2's, into the branches of a batch."""

from collections.abc import Mapping, Sequence

import torch
from mmengine.registry import FUNCTIONS

from ..errors import InputError
from ..structures.batch import Batch, Sample, SetInfo, Views
from .pipeline import clips_of

LoadedBatch = Batch | Sequence[Sample] | Mapping[str, Sequence]

# A stock dataset's batch is one labelled branch of this name.
STOCK_BRANCHES = dict(source=SetInfo('source', size=0, labelled=True, in_source=True))


def as_batch(loaded: LoadedBatch) -> Batch:
    if isinstance(loaded, Batch):
        return loaded
    if not isinstance(loaded, Mapping):
        return collate_branches(loaded)
    clips = torch.stack([clips_of(dict(inputs=inputs))['rgb'] for inputs in loaded['inputs']])
    labels = torch.cat([sample.gt_label for sample in loaded['data_samples']])
    if labels.shape != (len(clips),):
        raise InputError('DomainAdaptor takes one label for each video.')
    views = Views(dict(rgb=clips), torch.zeros_like(labels), labels, STOCK_BRANCHES['source'])
    return Batch(dict(source=views))


@FUNCTIONS.register_module()  # the Runner doesn't look in mmaction's registry for these
def collate_branches(samples: Sequence[Sample]) -> Batch:
    """Stack each branch's clips. As a ``collate_fn`` it does so in the loader's workers."""
    by_branch: dict[str, list[Sample]] = {}
    for sample in samples:
        for branch in sample.views:
            by_branch.setdefault(branch, []).append(sample)
    steps = {sample.step for sample in samples}
    if len(steps) > 1:
        raise InputError("batch_size must be the sum of CrossDomainSampler's batch sizes.")
    return Batch({branch: _stack(branch, members) for branch, members in by_branch.items()})


def _stack(branch: str, samples: list[Sample]) -> Views:
    views = [sample.views[branch] for sample in samples]
    shapes = {tuple(view['rgb'].shape) for view in views}
    if len(shapes) > 1:
        raise InputError(f'The clips of the branch {branch!r} differ in shape: {sorted(shapes)}.')
    return Views(
        clips={stream: torch.stack([view[stream] for view in views]) for stream in views[0]},
        indices=torch.tensor([sample.index for sample in samples]),
        labels=torch.tensor([sample.label for sample in samples]),
        set_info=samples[0].set_info,
        quota=samples[0].quota,
    )

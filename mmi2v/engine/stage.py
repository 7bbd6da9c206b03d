"""One training of a run: its data, its identity, and its files."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ..datasets.batches import BranchPlan
from ..datasets.pipeline import Pipeline
from ..datasets.samples import Samples
from ..errors import DownloadError, InputError, require_choice
from ..fileio.domains import Domains
from ..fileio.store import Media, digest_of
from ..log import logger
from ..models.name_matcher import DEFAULT_WEIGHTS
from ..models.recognizers import BranchInfo, DomainAdaptor
from ..models.weights.sources import find_weights, with_weights_by_content
from ..seeds import derive_seed, seed_everything
from .config.settings import UNTRAINED_KEYS, RunSettings
from .hooks.labelling import hook_class
from .inference import Outputs
from .processes import on_each_node, on_main
from .pseudo_labels import PseudoLabels
from .stage_model import StageModel
from .work_folder import WorkFolder, load_arrays, load_checkpoint, save_arrays


class Stage(StageModel):
    """``domains`` is set once the data has been read. It holds no answers."""

    domains: Domains

    def __init__(
        self, name: str, run: RunSettings, classes: list[str], work: WorkFolder, built: dict
    ) -> None:
        super().__init__(name, run, classes, built)
        self.work, self.folder = work, work.stage(name)
        self.branches = {
            name: BranchPlan(branch.samples, Pipeline(branch.pipeline))
            for name, branch in self.settings.branches.items()
        }

    @property
    def steps_per_epoch(self) -> int:
        return max(
            math.ceil(len(getattr(self.domains, one.domain).media) / one.global_batch_size)
            for one in self.settings.samples.values()
        )

    @property
    def scales_gradients(self) -> bool:
        is_amp = self.settings.optim_wrapper.get('type') == 'AmpOptimWrapper'
        return is_amp and torch.cuda.is_available()

    @property
    def label_sources(self) -> set[str]:
        """The earlier stages and the files that it takes pseudo-labels from."""
        return {one.labels_from for one in self.settings.samples.values() if one.labels_from}

    @cached_property
    def name_model(self) -> dict | None:
        """The setting. A run that can't get the default weights goes on without the names."""
        if not self.settings.name_model:
            return None
        config = dict(pretrained=DEFAULT_WEIGHTS) | self.settings.name_model
        try:
            on_each_node(lambda: find_weights(config['pretrained']))
        except DownloadError:
            if 'pretrained' in self.settings.name_model:
                raise
            return None
        return config

    def build_adaptor(self, recognizer: nn.Module, sizes: Mapping[str, int]) -> DomainAdaptor:
        """``sizes`` counts each set's samples."""
        branches = {}
        for name, plan in self.branches.items():
            one = self.settings.samples[plan.samples]
            branches[name] = BranchInfo(sizes[plan.samples], one.labelled, one.domain == 'source')
        seed_everything(derive_seed(self.seed, 'objectives'))
        objectives: Any = self.settings.objectives
        return DomainAdaptor(recognizer, objectives, branches, self.autocast(recognizer))

    @cached_property
    def sets(self) -> dict[str, tuple[list[Media], np.ndarray | None]]:
        """Each set's media, and its labels if it has any."""
        return {name: self._members(name) for name in self.settings.samples}

    def training_samples(self, branches: Mapping[str, BranchPlan]) -> dict[str, Samples]:
        """The sets that those branches read."""
        views: dict[str, set[str]] = {}
        for plan in branches.values():
            views.setdefault(plan.samples, set()).update(plan.pipeline.cached_views)
        return {
            name: self.samples(
                media, views[name], f'the {self.settings.samples[name].domain}', labels
            )
            for name, (media, labels) in self.sets.items()
            if name in views
        }

    def pseudo_labels_of(self, branch: str) -> PseudoLabels:
        return self._given_labels[self.label_source_of(branch)]

    def label_source_of(self, branch: str) -> str:
        require_choice("The selector's branch", branch, self.branches)
        one = self.settings.samples[self.branches[branch].samples]
        if not one.labels_from or one.keep != 'all':
            raise InputError(f'The branch {branch!r} must hold all videos, with labels_from set.')
        return one.labels_from

    def fingerprint(self, previous: str) -> str:
        """Names all that decides the stage's weights. Files count by content, not by path."""
        settings = {k: v for k, v in asdict(self.settings).items() if k not in UNTRAINED_KEYS}
        settings['name_model'] = self.name_model
        for one in settings['samples'].values():
            one['labels_from'] = None
        if not (settings['auto_scale_lr'] or {}).get('enable'):
            settings['auto_scale_lr'] = None
        store = {key: value for key, value in asdict(self.store).items() if key != 'folder'}
        data = {
            name: [[(m.item.name, m.digest) for m in media], labels is None or labels.tolist()]
            for name, (media, labels) in self.sets.items()
        }
        given = sorted(digest_of(one.confidence.tolist()) for one in self._given_labels.values())
        context = [previous, self.seed, self.classes, self.steps_per_epoch, store, data, given]
        if hooks := self.settings.custom_hooks:  # a hook may read all the data
            target = [(one.item.name, one.digest) for one in self.domains.target.media]
            context += [self.domains.source.digest, target]
            if any(getattr(hook_class(hook), 'uses_test_pipeline', False) for hook in hooks):
                context.append(self.settings.test_pipeline)
        return digest_of([with_weights_by_content(settings), context])

    @cached_property
    def finished_recognizer(self) -> nn.Module:
        checkpoint = load_checkpoint(self.folder.model)
        return self.trained_recognizer(checkpoint['state_dict'], self.folder.model)

    def outputs(self, media: Sequence[Media], what: str, trained: bool = True) -> Outputs:
        """The finished, or the starting, model's outputs. They are worked out once and kept."""
        path = self.outputs_file(media, trained)
        if not on_main(path.exists):
            recognizer = self.finished_recognizer if trained else self.starting_recognizer()
            new = self.predict(recognizer, media, what)
            on_main(lambda: save_arrays(path, scores=new.scores, features=new.features['rgb']))
        arrays = on_main(lambda: load_arrays(path))
        return Outputs(arrays['scores'], dict(rgb=arrays['features']), {})

    def outputs_file(self, media: Sequence[Media], trained: bool = True) -> Path:
        key = digest_of([[one.digest for one in media], self.settings.test_pipeline, trained])
        return self.folder.outputs(key[:16])

    def hand_on_predictions(self) -> None:
        """Make its predictions the pseudo-labels, unless a hook has decided those."""
        media, path = self.domains.target.media, self.folder.pseudo_labels
        if on_main(lambda: self.folder.record().get('has_own_labels')):
            return
        key = digest_of([self.outputs_file(media).name, [one.item.name for one in media]])[:16]
        on_main(lambda: self.folder.expect_labels(key))
        if not on_main(path.exists):
            labels = PseudoLabels.from_scores(self.outputs(media, 'the target').scores)
            on_main(lambda: labels.write(path, media, self.classes))

    @cached_property
    def _given_labels(self) -> dict[str, PseudoLabels]:
        def read(name: str) -> PseudoLabels:
            path = self.work.stage(name).pseudo_labels if name in self.run.stages else Path(name)
            return on_main(lambda: PseudoLabels.read(path, self.domains.target.media, self.classes))

        return {name: read(name) for name in sorted(self.label_sources)}

    def _members(self, name: str) -> tuple[list[Media], np.ndarray | None]:
        one, target = self.settings.samples[name], self.domains.target.media
        if one.domain == 'source':
            return self.domains.source.media, np.array(self.domains.source.labels)
        if not one.labels_from:
            return target, None
        given = self._given_labels[one.labels_from]
        kept = {'all': np.ones_like(given.selected), 'selected': given.selected}.get(
            one.keep, ~given.selected
        )
        if one.keep == 'rest' and not kept.any():
            logger.info(f'Every video was selected, so samples.{name} takes them all.')
            return target, None
        media = [target[index] for index in np.flatnonzero(kept)]
        return media, given.labels[kept] if one.labelled else None

"""Datasets of one domain, over examined segments."""

import os
from collections.abc import Sequence

import numpy as np
from mmaction.registry import DATASETS
from torch.utils.data import Dataset

from ..clips.reading import ClipReader, ClipShape
from ..clips.results import start_results
from ..fileio.domains import (
    DataSettings,
    list_source,
    list_unlabelled,
    load_domain,
    readable_labels,
)
from ..fileio.store import FrameStore
from ..structures.segment import Segment
from ..structures.tables import Labels, keys_of
from .pipeline import Pipeline


class SegmentDataset(Dataset):
    """Readable segments, with all that it takes to turn each into clips.

    Args:
        labels: Source labels or pseudo-labels.
        features: Each segment's cached features by view, if the model runs on those.
        original: Decode the files themselves, and not the frame store's copies.
    """

    def __init__(
        self,
        segments: Sequence[Segment],
        store: FrameStore,
        clip: ClipShape,
        labels: Labels | None = None,
        features: Sequence[dict[str, np.ndarray]] | None = None,
        original: bool = False,
        pipeline: Sequence[dict] = (),
    ) -> None:
        self.segments = segments
        self.store = store
        self.clip = clip
        self.labels = Labels.unknown(keys_of(segments)) if labels is None else labels
        self.features = features
        self.original = original
        self.pipeline = Pipeline(pipeline)

    def __len__(self) -> int:
        return len(self.segments)

    def get_data_info(self, index: int) -> dict:
        """What a pipeline starts from, as in mmengine's datasets."""
        segment = self.segments[index]
        features = self.features[index] if self.features else {}
        reader = ClipReader(segment, self.store, self.original, features)
        label = int(self.labels.labels[index])
        return dict(start_results(reader, self.clip), label=label, digest=segment.digest)

    def __getitem__(self, index: int) -> dict:
        sample_seed, view_seed = np.random.randint(2**31, size=2).tolist()
        return self.pipeline.run(self.get_data_info(index), sample_seed, view_seed)


@DATASETS.register_module()
class FileDataset(SegmentDataset):
    """A folder or a list of photos and videos, read as ``mmi2v adapt`` reads it.

    Example:
        ``dict(type='FileDataset', data='data/photos', clip=dict(frames=1, size=224), pipeline=…)``

    Args:
        data: Class folders or a list with labels. Unless ``labelled``, any folder or list.
        classes, data_root: As ``classes`` and ``source_root`` in a config's ``data``.
        keep_frames: Decode each file once into the frame store.
    """

    def __init__(
        self,
        data: str | os.PathLike,
        pipeline: Sequence[dict] = (),
        clip: dict | None = None,
        labelled: bool = True,
        classes: str | Sequence[str] | None = None,
        data_root: str | None = None,
        keep_frames: bool = True,
    ) -> None:
        settings = DataSettings(source=os.fspath(data), classes=classes, source_root=data_root)
        store = FrameStore.at(keeps_frames=keep_frames)
        labels = None
        if labelled:
            names, listed, numbers = list_source(settings)
            domain = load_domain(listed, store, str(data))
            numbers = readable_labels(domain.everything, numbers, names)
            labels = Labels.of(keys_of(domain.segments), np.array(numbers), 'source')
            self.metainfo = dict(classes=names)
        else:
            listed = list_unlabelled(settings.path('source'), settings.root('source'))
            domain = load_domain(listed, store, str(data))
        shape = ClipShape(**clip or {})
        super().__init__(domain.segments, store, shape, labels, pipeline=pipeline)

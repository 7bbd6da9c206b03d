"""Datasets, a sampler and transforms, which work under mmengine's own ``Runner`` too."""

from . import transforms
from .collating import collate_branches
from .cross_domain_dataset import CrossDomainDataset
from .sampler import CrossDomainSampler
from .segment_dataset import FileDataset, SegmentDataset

__all__ = [
    'CrossDomainDataset',
    'CrossDomainSampler',
    'FileDataset',
    'SegmentDataset',
    'collate_branches',
    'transforms',
]

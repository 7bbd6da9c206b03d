from . import transforms
from .batches import BatchDataset
from .sampler import CrossDomainSampler
from .samples import Samples

__all__ = ['BatchDataset', 'CrossDomainSampler', 'Samples', 'transforms']

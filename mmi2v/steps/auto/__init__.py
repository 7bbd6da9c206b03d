"""The steps of the default recipe. ``docs/auto.md`` explains the method."""

from .embed_names import EmbedNames
from .find_strangers import FindStrangers
from .fit_cues import FitCues
from .fit_head import FitHead
from .fit_source import FitSource
from .link_neighbours import LinkNeighbours
from .rank_for_labelling import RankForLabelling
from .refine_labels import RefineLabels
from .trust_names import TrustNames
from .weigh_evidence import WeighEvidence

__all__ = [
    'EmbedNames',
    'FindStrangers',
    'FitCues',
    'FitHead',
    'FitSource',
    'LinkNeighbours',
    'RankForLabelling',
    'RefineLabels',
    'TrustNames',
    'WeighEvidence',
]

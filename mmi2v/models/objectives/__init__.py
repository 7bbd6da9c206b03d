from .adabn import AdaBNObjective
from .adversarial import ADDAObjective, DANNObjective, MCDObjective
from .base import Branch, Iteration, Mix, Objective, Sizes
from .comix import CoMixObjective
from .crst import CRSTObjective
from .cycda import SourceContrastObjective
from .dirp import CrossDomainObjective, CrossModalObjective, IntraDomainObjective
from .discrepancy import JANObjective, MMDObjective, MSTNObjective
from .mm_sada import CorrespondenceObjective, FusedCrossEntropyObjective
from .omrs import BNMObjective, FixMatchObjective, POCObjective
from .shot import SHOTObjective
from .supervised import CrossEntropyObjective
from .ta3n import TA3NObjective

__all__ = [
    'ADDAObjective',
    'AdaBNObjective',
    'BNMObjective',
    'Branch',
    'CRSTObjective',
    'CoMixObjective',
    'CorrespondenceObjective',
    'CrossDomainObjective',
    'CrossEntropyObjective',
    'CrossModalObjective',
    'DANNObjective',
    'FixMatchObjective',
    'FusedCrossEntropyObjective',
    'IntraDomainObjective',
    'Iteration',
    'JANObjective',
    'MCDObjective',
    'MMDObjective',
    'MSTNObjective',
    'Mix',
    'Objective',
    'POCObjective',
    'SHOTObjective',
    'Sizes',
    'SourceContrastObjective',
    'TA3NObjective',
]

from .base import Branch, Iteration, Objective, Sizes
from .baselines import AdaBNObjective, DANNObjective, MCDObjective, MMDObjective, MSTNObjective
from .dirp import CrossDomainObjective, CrossModalObjective, IntraDomainObjective
from .omrs import BNMObjective, FixMatchObjective, POCObjective
from .supervised import CrossEntropyObjective

__all__ = [
    'AdaBNObjective',
    'BNMObjective',
    'Branch',
    'CrossDomainObjective',
    'CrossEntropyObjective',
    'CrossModalObjective',
    'DANNObjective',
    'FixMatchObjective',
    'IntraDomainObjective',
    'MCDObjective',
    'MMDObjective',
    'MSTNObjective',
    'Objective',
    'POCObjective',
    'Sizes',
    'Iteration',
]

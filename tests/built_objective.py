from mmaction.registry import MODELS

from mmi2v.models.objectives import Sizes


def built_objective(name, width=2, classes=2, outputs=None, **options):
    """An objective by its short name, as an adaptor would have built it."""
    built = MODELS.build(dict(type=f'{name}Objective', **options))
    built.build(Sizes(width, classes, outputs or classes))
    return built

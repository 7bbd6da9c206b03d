import torch.nn.functional as F

from mmi2v.models import Objective
from mmi2v.models.objectives.base import Mix


class AsksForEverything(Objective):
    """An objective with features over time, a teacher, a mixed branch and changing labels."""

    reads = over_time = labelled = ('mixed', 'strong')
    teacher_observes = relabels = ('weak',)
    teacher_momentum = 0.5
    mixes = dict(mixed=Mix('source', 'weak'))

    def relabel(self, branch, whole_set, progress):
        return (whole_set.logits[:, 0].argsort().argsort() + round(10 * progress)) % 4

    def forward(self, step):
        mixed = F.cross_entropy(step['mixed'].logits, step.labels('mixed'), reduction='none')
        taught = F.mse_loss(step.over_time('strong')[:, -1], step.teacher['weak'].features)
        relabelled = F.cross_entropy(step['strong'].logits, step.labels('strong'))
        return dict(loss=(mixed * step['mixed'].draws).mean() + taught + relabelled)

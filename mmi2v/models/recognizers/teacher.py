import copy

import torch
from torch import Tensor, nn


class Teacher(nn.Module):
    """A moving average of a recognizer, always in evaluation mode.

    With a ``momentum`` of 1 it stays the recognizer that training started from.
    """

    has_started: Tensor

    def __init__(self, student: nn.Module, momentum: float) -> None:
        super().__init__()
        self.model = copy.deepcopy(student).requires_grad_(False)
        self.momentum = momentum
        self.register_buffer('has_started', torch.zeros(()))
        self.eval()

    def train(self, mode: bool = True) -> Teacher:
        return super().train(False)

    @torch.no_grad()
    def follow(self, student: nn.Module) -> None:
        """The first call copies, since the student's weights may be loaded after it is built."""
        share = 1 - self.momentum * self.has_started
        theirs = student.state_dict()
        for name, own in self.model.state_dict().items():
            if own.is_floating_point():
                own.lerp_(theirs[name], share)
        self.has_started.fill_(1)

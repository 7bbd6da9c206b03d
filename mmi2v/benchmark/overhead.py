"""What the objectives, the bank and the selector cost in a step, apart from the recognizer."""

import statistics

import torch
from mmengine.device import get_device

from ..engine.hooks import LPCSelector
from ..models.memory_bank import MemoryBank
from ..models.objectives import Branch, CrossDomainObjective, IntraDomainObjective, Iteration, Sizes
from .timing import seconds

_WIDTH = 2048
_CLASSES = 101


def time_objectives(videos: int, batch: int) -> float:
    """Seconds for DIRP's two objectives, forward and back, a bank write and an LPC walk."""
    with torch.device(get_device()):
        bank = MemoryBank(videos, _WIDTH)
        bank.fill(torch.rand(videos, _WIDTH), torch.randint(_CLASSES, (videos,)))
        objectives = [IntraDomainObjective(), CrossDomainObjective()]
        for objective in objectives:
            objective.build(Sizes(_WIDTH, _CLASSES, _CLASSES))
        selector = LPCSelector()
        selector.memory = bank
        selector.tally = torch.zeros(videos, 2, dtype=torch.float64)

        def step() -> None:
            features = torch.rand(batch, _WIDTH)
            logits = torch.rand(batch, _CLASSES)
            indices = torch.randint(videos, (batch,))
            labels = logits.argmax(1)
            branch = Branch(features.clone().requires_grad_(), logits, indices, labels)
            selector.observe(indices, features, logits, labels)
            bank.write(indices, features, labels)
            seen = Iteration(
                dict.fromkeys(('source', 'weak', 'strong'), branch), dict(weak=bank), 0.5
            )
            torch.stack([objective(seen)['loss'] for objective in objectives]).sum().backward()

        return statistics.median(seconds(step) for _ in range(5))

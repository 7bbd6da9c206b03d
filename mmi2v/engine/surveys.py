"""Passes of the recognizer over a whole set, in evaluation mode, during training."""

import torch

from ..datasets import CrossDomainDataset
from ..models import DomainAdaptor
from ..models.objectives import Branch
from ..seeds import derive_seed, seed_torch
from ..structures.batch import Moment
from .inference import Outputs, Predictor
from .processes import broadcast_buffers


def fill_banks(
    adaptor: DomainAdaptor, dataset: CrossDomainDataset, seed: int, workers: int
) -> None:
    for branch in adaptor.memory.banks_of('rgb'):
        outputs = _survey(adaptor, dataset, branch, seed, workers, 'Filling the bank')
        for stream, features in outputs.features.items():
            guesses = outputs.logits[stream][:, : adaptor.head.num_classes].argmax(1)
            bank = adaptor.memory.banks_of(stream)[branch]
            bank.fill(torch.from_numpy(features), torch.from_numpy(guesses))
    adaptor.memory.is_filled = True


def relabel_sets(
    adaptor: DomainAdaptor, dataset: CrossDomainDataset, moment: Moment, workers: int
) -> None:
    """Both streams train on the labels that the RGB stream's objectives give."""
    device = next(adaptor.parameters()).device
    for name, objective in adaptor.active_objectives(moment.warming_up).items():
        for branch in objective.relabels if adaptor.stream_of[name] == 'rgb' else ():
            outputs = _survey(adaptor, dataset, branch, moment.seed, workers, 'Relabelling')
            features = torch.from_numpy(outputs.features['rgb']).to(device)
            logits = torch.from_numpy(outputs.logits['rgb']).to(device)
            whole_set = Branch(features, logits, torch.arange(len(logits), device=device))
            seed_torch(derive_seed(moment.seed, name, str(moment.progress)))
            with torch.no_grad():
                labels = objective.relabel(branch, whole_set, moment.progress)
            adaptor.memory.labels[adaptor.branch_sets[branch].name] = labels


def _survey(
    adaptor: DomainAdaptor,
    dataset: CrossDomainDataset,
    branch: str,
    seed: int,
    workers: int,
    what: str,
) -> Outputs:
    broadcast_buffers(adaptor.recognizer)
    predictor = Predictor(adaptor.recognizer, adaptor.autocast, workers)
    return predictor.all(dataset.single_view(branch, seed), what)

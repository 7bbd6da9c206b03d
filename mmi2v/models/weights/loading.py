"""Puts weights into a model, all of them or none."""

import re
from collections.abc import Mapping

from mmaction.models.backbones import SwinTransformer3D
from mmaction.models.recognizers import BaseRecognizer
from torch import Tensor, nn

from ...errors import InputError
from ...log import logger
from .naming import common_name, from_transformers, inflate_swin, reshape_for
from .sources import read_weights

# What a file may hold beyond the backbone: the classifier it was trained with.
_SPARE = re.compile(r'(fc|fc_norm|head|logits|classifier|cls_head)\.|mask_token')
# What a model works out for itself, and blocks that are added to a pretrained network.
_OPTIONAL = re.compile(r'num_batches_tracked|relative_position_index|attn_mask|non_local_block')


def load_backbone(backbone: nn.Module, source: str) -> None:
    """Load a backbone's own weights, or the backbone out of a whole recognizer's."""
    weights = from_transformers(read_weights(source))
    weights = _under(weights, 'backbone.') or weights
    patches = weights.get('patch_embed.proj.weight')
    if isinstance(backbone, SwinTransformer3D) and patches is not None and patches.ndim == 4:
        weights = inflate_swin(backbone, weights)
    _load_matching(backbone, weights, source)


def load_recognizer(recognizer: BaseRecognizer, source: str) -> None:
    """Load an mmaction checkpoint. The classifier alone may differ, in its number of classes."""
    weights = read_weights(source)
    if not _under(weights, 'backbone.'):
        raise InputError(
            f'{source} is not a whole recognizer: no name starts with "backbone.". Give a '
            "backbone's weights as model.backbone.pretrained."
        )
    own = recognizer.state_dict()
    classes = recognizer.cls_head.num_classes
    for name, value in own.items():
        if name.startswith('cls_head.') and name in weights and value.ndim:
            theirs = weights[name].shape
            if (
                theirs[1:] == value.shape[1:]
                and theirs[0] != len(value)
                and len(value) % classes == 0
            ):
                logger.info(f'{name} starts afresh: {source} has {theirs[0]} outputs')
                weights[name] = value
    _load_matching(recognizer, weights, source)


def load_exactly(
    model: nn.Module, weights: Mapping[str, Tensor], source: object, left_out: str | None = None
) -> None:
    """Load weights that were saved from the same model, but for names that start ``left_out``."""
    try:
        missing, extra = model.load_state_dict(weights, strict=False)
    except RuntimeError as error:
        problem = str(error).splitlines()[1].strip()[:300]
        raise InputError(f"{source} doesn't fit the config's model. {problem}") from error
    problems = [f'It lacks {n}' for n in missing if not (left_out and n.startswith(left_out))]
    if problems := problems + [f'The model has no {name}' for name in extra]:
        raise InputError(f"{source} doesn't fit the config's model. {problems[0]}.")


def _under(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {
        name[len(prefix) :]: value for name, value in weights.items() if name.startswith(prefix)
    }


def _load_matching(model: nn.Module, weights: dict[str, Tensor], source: str) -> None:
    offered = {common_name(name): value for name, value in weights.items()}
    loaded = {}
    problems = []
    for name, own in model.state_dict().items():
        value = offered.pop(common_name(name), None)
        if value is None:
            problems += [] if _OPTIONAL.search(name) else [f'it lacks {name}']
        elif (value := reshape_for(model, name, value, own.shape)).shape == own.shape:
            loaded[name] = value
        else:
            problems.append(f'its {name} is {tuple(value.shape)}, not {tuple(own.shape)}')
    extra = (name for name in offered if not _SPARE.match(name) and not _OPTIONAL.search(name))
    problems += [f'the model has no {name}' for name in extra]
    if problems:
        raise InputError(
            f"The weights {source} don't fit {type(model).__name__}: {'; '.join(problems[:3])} "
            f'({len(problems)} mismatches in all).'
        )
    model.load_state_dict(loaded, strict=False)

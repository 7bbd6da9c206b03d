"""mmengine's conversion to SyncBN drops the activation that timm's BatchNorm layers hold."""

from torch import nn


def synchronise_batch_norm(model: nn.Module) -> nn.Module:
    """Convert the parts that train. A wholly frozen backbone has nothing to synchronise."""
    from timm.layers import convert_sync_batchnorm

    for name, part in list(model.named_children()):
        if hasattr(part, 'backbone'):  # one of two streams
            synchronise_batch_norm(part)
        elif any(parameter.requires_grad for parameter in part.parameters()):
            setattr(model, name, convert_sync_batchnorm(part))
    return model

from mmaction.registry import TRANSFORMS
from mmaction.structures import ActionDataSample

from ..pipeline import clips_of


@TRANSFORMS.register_module()
class PackStreams:
    """The end of an exported pipeline for ``TwoStreamRecognizer``."""

    def __call__(self, results: dict) -> dict:
        return dict(inputs=clips_of(results), data_samples=ActionDataSample())

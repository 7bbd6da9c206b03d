from mmaction.registry import TRANSFORMS

from ...clips.results import generator_of
from ...errors import require_choice
from ..pipeline import Pipeline


@TRANSFORMS.register_module()
class OneOfViews:
    """One of some named lists of transforms, drawn evenly, or always the one named ``only``."""

    def __init__(self, views: dict[str, list], only: str | None = None) -> None:
        if only is not None:
            require_choice("OneOfViews' only", only, views)
        self.pipelines = [Pipeline(views[name]) for name in sorted(views) if only in (None, name)]
        self.transforms = [step for pipeline in self.pipelines for step in pipeline.transforms]

    def __call__(self, results: dict) -> dict:
        chosen = generator_of(results).integers(len(self.pipelines))
        return self.pipelines[chosen].apply(results)

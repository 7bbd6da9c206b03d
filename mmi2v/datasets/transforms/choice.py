from mmaction.registry import TRANSFORMS

from ...errors import require_choice
from ..pipeline import Pipeline


@TRANSFORMS.register_module()
class OneOfViews:
    """Applies one of some named lists of transforms, drawn evenly, or always the one ``only``."""

    def __init__(self, views: dict[str, list], only: str | None = None) -> None:
        if only is not None:
            require_choice("OneOfViews' only", only, views)
        self.pipelines = [Pipeline(views[name]) for name in sorted(views) if only in (None, name)]

    def __call__(self, results: dict) -> dict:
        return self.pipelines[results['rng'].integers(len(self.pipelines))].apply(results)

from collections.abc import Mapping
from typing import TYPE_CHECKING

from mmaction.registry import TASK_UTILS

from ..errors import InputError, require_choice

if TYPE_CHECKING:
    from .stage import Stage


class Step:
    """One part of a stage's work. Register a subclass in mmaction's ``TASK_UTILS``.

    A step reads and writes tables through its stage, and may change the stage's ``recognizer``.
    With several processes, every rank runs it, and all must come to the same result.

    Attributes:
        name: Its key in the config's ``steps``.
        reads, writes: The names of its tables. A stage hands on the one called ``labels``.
        settings: The keys of the stage's config that only steps read, and this one does.
        requires: Those among them that it can't do without.
        adapts: Whether it learns from the target, so that a source-only run leaves it out.
    """

    name = ''
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    adapts = False

    @staticmethod
    def for_source_only(settings: dict) -> dict:
        """The stage's config, as a source-only run should have it."""
        return settings

    def check(self, stage: Stage) -> None:
        """Raise ``InputError`` if the settings won't do. Called before any file is decoded."""

    def check_data(self, stage: Stage) -> None:
        """The same once ``stage.domains`` is there, before any stage starts."""

    def warm_up(self, stage: Stage) -> None:
        """Cache what depends on the classes alone, while a person is still labelling."""

    def inputs(self, stage: Stage) -> list[object]:
        """All that decides its result, but for settings and code. A change redoes the stage."""
        return stage.whole_data()

    def run(self, stage: Stage) -> None:
        raise NotImplementedError


def step_class(config: Mapping[str, object]) -> type[Step]:
    kind = config['type']
    kind = TASK_UTILS.get(kind) if isinstance(kind, str) else kind
    if not isinstance(kind, type) or not issubclass(kind, Step):
        raise InputError(f'{config["type"]} is not a step. Derive it from mmi2v.stages.Step.')
    return kind


def build_steps(configs: Mapping[str, dict]) -> list[Step]:
    """In the config's order, unless a step names one that it goes ``before``."""
    order = [name for name, config in configs.items() if 'before' not in config]
    for name, config in configs.items():
        if 'before' in config:
            require_choice(f'steps.{name}.before', config['before'], order)
            order.insert(order.index(config['before']), name)
    steps = []
    for name in order:
        step = TASK_UTILS.build({k: v for k, v in configs[name].items() if k != 'before'})
        step.name = name
        steps.append(step)
    return steps

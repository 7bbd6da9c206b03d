import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .recipes import find_recipe

PathLike = str | os.PathLike


class Run(NamedTuple):
    """A finished run: its work folder, and what ``metrics.json`` there holds."""

    folder: Path
    metrics: dict[str, Any]


def adapt(
    source: PathLike,
    target: PathLike,
    out: PathLike,
    *,
    recipe: PathLike = 'auto',
    answers: PathLike | None = None,
    labels: PathLike | None = None,
    add_classes: Sequence[str] = (),
    source_only: bool = False,
    force: bool = False,
    seed: int | None = None,
    cfg_options: Mapping[str, object] | None = None,
) -> Run:
    """Train a classifier for the ``target`` videos, and label them.

    Args:
        source: Class folders or a list of labelled photos or videos, or a file of class names.
        target: A folder or a list of unlabelled videos.
        out: The work folder. The same call resumes a broken run.
        recipe: A name from ``configs/recipes/``, or a config file.
        answers: The target's true labels, which are used for scoring only.
        labels: A person's labels for some target videos, which training uses.
        add_classes: Classes beyond the source's, which those labels may name.
        force: Do finished stages again.
        source_only: Train the recipe's backbone on the source alone, for comparison.
        cfg_options: Settings by dotted path, such as ``{'clip.size': 168}``.

    Raises:
        InputError: A file or a setting is wrong.
    """
    config_file = find_recipe(recipe)
    given = dict(source=source, target=target, answers=answers, labels=labels)
    paths = {key: Path(path).expanduser().absolute() for key, path in given.items() if path}
    for key, path in paths.items():  # before the seconds that importing torch takes
        if not path.exists():
            raise InputError(f'The {key} {path} is missing.')
    for key in ('source', 'target'):
        if key in paths and Path(out).expanduser().resolve().is_relative_to(paths[key].resolve()):
            raise InputError(
                f'The results would be written inside the {key}. Choose another folder.'
            )

    from ..workflow import StagedRunner
    from ..workflow.config.files import load_config, merge_options

    config = load_config(config_file)
    config.data = {key: str(path) for key, path in paths.items()}
    config.work_dir = os.fspath(out)
    config.force = force
    config.add_classes = list(add_classes)
    if source_only:
        config.source_only = True
    if seed is not None:
        config.randomness = {**config.get('randomness', {}), 'seed': seed}
    merge_options(config, cfg_options)
    runner = StagedRunner(config)
    return Run(runner.work.path, runner.train())

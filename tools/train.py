"""Train a config's stages. Run again, it skips finished stages and resumes a broken one."""

import argparse
from typing import TYPE_CHECKING

from mmi2v.cores import share_cores_politely
from mmi2v.errors import InputError, exit_on_error
from mmi2v.options import add_run_arguments, config_from_arguments, is_plain

if TYPE_CHECKING:
    from mmengine.config import Config


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('config')
    add('--stage', help='run this stage alone')
    add('--force', action='store_true', help='do finished stages again')
    add('--resume', nargs='?', const='auto', help="a stage's latest.pth; resuming is the default")
    add('--amp', action='store_true', help='mixed precision: float16 on a GPU, bfloat16 on a CPU')
    add('--no-validate', action='store_true', help='score only when a stage ends')
    add('--auto-scale-lr', action='store_true', help='scale the rate with the global batch')
    add('--seed', type=int, help='default: 0')
    add('--diff-rank-seed', action='store_true', help='no effect: every sample has its own seed')
    add('--deterministic', action='store_true', help="use the GPU's deterministic algorithms")
    add_run_arguments(parser)
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    config = config_from_arguments(given)
    flags = {
        'run_stage': given.stage,
        'force': given.force or None,
        'optim_wrapper.type': 'AmpOptimWrapper' if given.amp else None,
        'auto_scale_lr.enable': given.auto_scale_lr or None,
        'randomness.seed': given.seed,
        'randomness.deterministic': given.deterministic or None,
    }
    config.merge_from_dict({key: value for key, value in flags.items() if value is not None})
    if given.no_validate:
        config.val_cfg = None

    resume_from = None if given.resume == 'auto' else given.resume
    if is_plain(config):
        _train_plain(config, given, resume_from)
        return

    from mmi2v.workflow import StagedRunner

    StagedRunner(config, resume_from).train()


def _train_plain(config: Config, given: argparse.Namespace, resume_from: str | None) -> None:
    """As mmaction2's own ``train.py`` would."""
    from mmengine.runner import Runner

    if given.stage or given.force:
        raise InputError("--stage and --force need a config with runner_type='StagedRunner'.")
    if given.no_validate:
        config.update(val_dataloader=None, val_evaluator=None)
    if given.resume:
        config.update(resume=True, load_from=resume_from)
    Runner.from_cfg(config).train()


if __name__ == '__main__':
    share_cores_politely()
    with exit_on_error():
        main()

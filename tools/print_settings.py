"""Print a config's stages as they will run: merged with the top level, and with every default."""

import argparse
from dataclasses import asdict

from mmi2v.errors import exit_on_error, require_choice
from mmi2v.options import add_cfg_options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('config')
    parser.add_argument('--stage', help='default: all')
    add_cfg_options(parser)
    given = parser.parse_args()

    from mmi2v.workflow.config.files import format_config, load_config, merge_options
    from mmi2v.workflow.config.resolving import resolve

    config = load_config(given.config)
    merge_options(config, given.cfg_options)
    stages = resolve(config).stages
    for name in [given.stage] if given.stage else stages:
        require_choice('--stage', name, stages)
        print(f'# The stage {name}\n{format_config(asdict(stages[name]))}')


if __name__ == '__main__':
    with exit_on_error():
        main()

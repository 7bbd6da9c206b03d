"""mmengine's Runner, without the parts that make a stage depend on how and when it was started."""

import os
import uuid
import warnings

from mmengine.runner import Runner


class RepairedRunner(Runner):
    """A runner with no default hooks and no dumped config, of which a process may hold several."""

    def __init__(self, **settings: object) -> None:
        # Runners built in the same second would share their logger, message hub and visualizer.
        super().__init__(experiment_name=uuid.uuid4().hex, **settings)

    def setup_env(self, env_cfg: dict) -> None:
        """The stock set-up leaves OMP_NUM_THREADS=1 behind for every later child process."""
        before = dict(os.environ)
        with warnings.catch_warnings():
            warnings.filterwarnings('ignore', 'Setting (OMP|MKL)_NUM_THREADS')
            # A progress bar has settled on Python's default, which no user chose.
            warnings.filterwarnings('ignore', 'Multi-processing start method')
            super().setup_env(env_cfg)
        for name in ('OMP_NUM_THREADS', 'MKL_NUM_THREADS'):
            if name not in before:
                os.environ.pop(name, None)

    def register_default_hooks(self, hooks: dict | None = None) -> None:
        """Only those named: the stock checkpoint hook can destroy the last good file."""
        for hook in (hooks or {}).values():
            if hook is not None:
                self.register_hook(hook)

    def _log_env(self, env_cfg: dict) -> None:
        """Skipped: it starts a compiler for every stage."""

    def dump_config(self) -> None:
        """Skipped: it sorts keys, which would reorder the stages."""

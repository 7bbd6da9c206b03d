"""Brings the ``config.py`` of a format-1 work folder up to date as it is read."""

_STEPS_FOR_HOOKS = dict(
    CueFittingHook=dict(cues=dict(type='FitCues'), train=dict(type='Train')),
    LabelRefiner=dict(
        score=dict(type='ScoreTarget'),
        names=dict(type='ScoreNames'),
        refine=dict(type='RefineLabels'),
    ),
)


def upgrade_config(config: dict) -> dict:
    """What two hooks of the default recipe did is now done by steps."""
    stages = (stage for stage in (config.get('stages') or {}).values() if isinstance(stage, dict))
    for level in (config, *stages):
        for hook in list(level.get('custom_hooks') or ()):
            if steps := _STEPS_FOR_HOOKS.get(hook.get('type')):
                level['custom_hooks'].remove(hook)
                level['steps'] = (level.get('steps') or {}) | steps
    return config

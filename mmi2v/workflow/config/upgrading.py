"""Brings the ``config.py`` of a format-1 work folder up to date as it is read."""

_STEPS_FOR_HOOKS = dict(
    CueFittingHook=dict(cues='FitCues', train='Train'),
    LabelRefiner=dict(
        names='EmbedNames',
        trust='TrustNames',
        link='LinkNeighbours',
        weigh='WeighEvidence',
        refine='RefineLabels',
    ),
)


def upgrade_config(config: dict) -> dict:
    """What two hooks of the default recipe did is now done by steps."""
    stages = (stage for stage in (config.get('stages') or {}).values() if isinstance(stage, dict))
    for level in (config, *stages):
        for hook in list(level.get('custom_hooks') or ()):
            if kinds := _STEPS_FOR_HOOKS.get(hook.get('type')):
                level['custom_hooks'].remove(hook)
                steps = {name: dict(type=kind) for name, kind in kinds.items()}
                level['steps'] = (level.get('steps') or {}) | steps
    return config

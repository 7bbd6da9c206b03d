# StatA on the default recipe's encoder and prompts. It uses the names, and no source or labels.
_base_ = 'auto.py'

stages = dict(
    source=dict(
        steps=dict(
            trust=None,
            link=dict(neighbours=0),
            strangers=None,
            weigh=None,
            refine=dict(type='StatA'),
        ),
    ),
    adapt=dict(steps=dict(fit=dict(calibrated=False))),
)

# Source only, with the model and schedule of OMRS's frame stage.
_base_ = '../omrs/i3d_e2h.py'
stages = dict(
    frames=dict(model=dict(cls_head=dict(outliers=False)), objectives=dict(bnm=None, poc=None)),
    select=None,
    fixmatch=None,
)

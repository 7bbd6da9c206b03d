# Source only, with the two streams and the schedule of the small MM-SADA.
_base_ = './mm_sada_pixels_small.py'
objectives = dict(_delete_=True, source=_base_.objectives.source)
stages = dict(adapt=dict(objectives=dict(_delete_=True, source=dict(loss_weight=0.2))))

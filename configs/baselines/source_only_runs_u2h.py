# Source only, on what TA3N and CoMix see: short runs of frames from all over a video, which I3D
# takes one at a time.
_base_ = './source_only_u2h.py'

_runs = dict(type='SampleRuns', length=8)
_view = [_runs, *_base_.branches.weak.pipeline[1:]]

model = dict(backbone=dict(run_length=8))
clip = dict(frames=5 * 8)
branches = dict(source=dict(pipeline=_view), weak=dict(pipeline=_view))
test_pipeline = [dict(_runs, centre=True), *_base_.test_pipeline[1:]]

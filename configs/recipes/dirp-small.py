# DIRP for two CPU cores: its losses, bank and three strong views, on a frozen X-CLIP.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/frozen_xclip.py']

_sample = dict(type='SampleClip', mode='consecutive')
_plain = dict(type='ReadFeatures', view='plain')
_strong = dict(
    type='OneOfViews',
    views=dict(
        spatial=[dict(type='ReadFeatures', view='augmented')],
        speed=[dict(type='SpeedUpClip', factor=2), _plain],
        shuffle=[dict(type='ShuffleClip', share=1 / 3), _plain],
    ),
)

frame_store = None
train_cfg = dict(max_epochs=20)
optim_wrapper = dict(clip_grad=dict(max_norm=20.0))  # no later layer bounds these features
clip = dict(frames=4, size=224)
branches = dict(
    source=dict(pipeline=[_sample, _plain]),
    weak=dict(pipeline=[_sample, _plain]),
    strong=dict(pipeline=[_sample, _strong]),
)
test_pipeline = [dict(type='SampleClip', mode='all'), _plain]

# The default: minutes on a laptop, and safe for any mix of classes. docs/auto.md explains it.
_base_ = '../_base_/runtime.py'

model = dict(
    type='Recognizer3D',
    backbone=dict(type='FrozenFrames', pretrained='microsoft/xclip-base-patch32', int8=True),
    neck=dict(type='CueBlendNeck', unit_length=False),
    cls_head=dict(type='NeighbourHead'),
)
clip = dict(size=224)
windows = dict(longer_than=12, seconds=2, step=1)
frame_store = None  # each frame is read once, for its features
feature_cache = dict(
    steps=8, views=dict(plain=[dict(type='FrameAction'), dict(type='RestoreLevels')])
)
test_pipeline = [dict(type='SampleClip', mode='all'), dict(type='ReadFeatures', view='plain')]
val_cfg = None

stages = dict(
    source=dict(
        name_model=dict(type='NameMatcher'),
        steps=dict(
            cues=dict(type='FitCues'),
            fit_source=dict(type='FitSource'),
            names=dict(type='EmbedNames'),
            trust=dict(type='TrustNames'),
            link=dict(type='LinkNeighbours'),
            strangers=dict(type='FindStrangers', bias=0.0),
            weigh=dict(type='WeighEvidence'),
            refine=dict(type='RefineLabels'),
        ),
    ),
    adapt=dict(
        start_from='source',
        steps=dict(fit=dict(type='FitHead'), rank=dict(type='RankForLabelling')),
    ),
)

# DANN+I3D, with the small recipe's video model in the place of I3D.
_base_ = './dann_images_small.py'

_view = [dict(type='SampleClip'), dict(type='ReadFeatures', view='plain')]

stages = dict(
    frames=dict(
        steps=dict(train=dict(type='Train'), label=dict(type='ThresholdFrames', share=0.8))
    ),
    video=dict(
        samples=dict(
            pseudo=dict(
                domain='target', labels_from='frames', keep='selected', global_batch_size=16
            )
        ),
        branches=dict(pseudo=dict(samples='pseudo', pipeline=_view)),
        objectives=dict(pseudo=dict(type='CrossEntropyObjective', branch='pseudo')),
    ),
)

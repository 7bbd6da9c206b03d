# MMD.
_base_ = './source_only_images_small.py'
stages = dict(frames=dict(objectives=dict(mmd=dict(type='MMDObjective'))))

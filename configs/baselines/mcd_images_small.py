# MCD.
_base_ = './source_only_images_small.py'
stages = dict(frames=dict(objectives=dict(mcd=dict(type='MCDObjective'))))

# DANN. At full strength, the reversed gradient makes this linear model swing.
_base_ = './source_only_images_small.py'
stages = dict(frames=dict(objectives=dict(dann=dict(type='DANNObjective', reversal=0.1))))

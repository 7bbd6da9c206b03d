# The small recipe, with selection by the frame model's confidence in the place of LPC.
_base_ = '../../recipes/omrs-small.py'
stages = dict(select=dict(custom_hooks=[dict(type='LPCSelector', criterion='confidence')]))

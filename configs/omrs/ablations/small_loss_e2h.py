# Fig. 4's other curve: selection by small loss.
_base_ = './all_labels_e2h.py'
stages = dict(select=dict(custom_hooks=[dict(type='LPCSelector', criterion='small_loss')]))

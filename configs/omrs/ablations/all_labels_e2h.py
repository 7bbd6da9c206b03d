# Table 3, Baseline, and Fig. 4's LPC curve: the video model on all pseudo-labels.
_base_ = '../i3d_e2h.py'
stages = dict(fixmatch=None)

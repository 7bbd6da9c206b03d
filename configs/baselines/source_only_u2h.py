# Source only, with DIRP's model and schedule.
_base_ = '../dirp/i3d_u2h.py'
objectives = dict(intra=None, cross=None)

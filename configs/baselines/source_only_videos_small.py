# Source only, with DIRP's model and schedule.
_base_ = '../recipes/dirp-small.py'
objectives = dict(intra=None, cross=None)

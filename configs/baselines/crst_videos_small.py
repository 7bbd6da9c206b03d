# CRST, with the regulariser MRKLD.
_base_ = './source_only_videos_small.py'
objectives = dict(crst=dict(type='CRSTObjective', branch='weak'))

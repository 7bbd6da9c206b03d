# CRST, with the regulariser MRKLD.
_base_ = './source_only_u2h.py'
objectives = dict(crst=dict(type='CRSTObjective', branch='weak'))

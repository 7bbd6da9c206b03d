# Table 4: intra-domain positives with k = 1, which is plain SimSiam.
_base_ = './intra_u2h.py'
objectives = dict(intra=dict(neighbours=1))

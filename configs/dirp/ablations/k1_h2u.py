# Table 4: intra-domain positives with k = 1, which is plain SimSiam.
_base_ = './intra_h2u.py'
objectives = dict(intra=dict(neighbours=1))

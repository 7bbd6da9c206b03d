# Table 3: both kinds of positive, with negatives (InfoNCE).
_base_ = '../i3d_u2h.py'
objectives = dict(
    intra=dict(negatives=True, predictor=False, loss_weight=1.0), cross=dict(negatives=True)
)

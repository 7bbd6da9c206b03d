# Table 3: both kinds of positive, with negatives (InfoNCE).
_base_ = '../i3d_h2u.py'
objectives = dict(
    intra=dict(negatives=True, predictor=False, loss_weight=1.0), cross=dict(negatives=True)
)

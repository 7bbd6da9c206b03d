# The video stages at the printed rate, with the binary cross-entropy that it suits.
_base_ = '../i3d_e2h.py'
optim_wrapper = dict(optimizer=dict(lr=0.05))
stages = dict(
    select=dict(objectives=dict(pseudo=dict(binary=True))),
    fixmatch=dict(
        # Eq. 23 stays a softmax loss, so it is divided by the 13 classes to match.
        objectives=dict(selected=dict(binary=True), consistency=dict(loss_weight=1 / 13))
    ),
)

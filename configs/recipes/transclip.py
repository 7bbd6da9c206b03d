# TransCLIP on the default recipe's encoder and prompts. It uses the names, and no source or labels.
_base_ = 'stata.py'

stages = dict(source=dict(steps=dict(refine=dict(type='TransCLIP'))))

Collections:
- Name: FixMatch
  README: configs/fixmatch/README.md
  Paper:
    Title: 'FixMatch: Simplifying Semi-Supervised Learning with Consistency and Confidence'
Models:
- Name: fixmatch_i3d_r50
  Config: configs/fixmatch/i3d_r50.py
  In Collection: FixMatch

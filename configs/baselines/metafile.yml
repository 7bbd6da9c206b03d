Collections:
- Name: Baselines
  README: configs/baselines/README.md
Models:
- Name: baselines_adabn_e2h
  Config: configs/baselines/adabn_e2h.py
  In Collection: Baselines
- Name: baselines_adabn_images_small
  Config: configs/baselines/adabn_images_small.py
  In Collection: Baselines
- Name: baselines_adabn_u2h
  Config: configs/baselines/adabn_u2h.py
  In Collection: Baselines
- Name: baselines_adabn_videos_small
  Config: configs/baselines/adabn_videos_small.py
  In Collection: Baselines
- Name: baselines_batch_norm_u2h
  Config: configs/baselines/batch_norm_u2h.py
  In Collection: Baselines
- Name: baselines_batch_norm_videos_small
  Config: configs/baselines/batch_norm_videos_small.py
  In Collection: Baselines
- Name: baselines_dann_e2h
  Config: configs/baselines/dann_e2h.py
  In Collection: Baselines
- Name: baselines_dann_images_small
  Config: configs/baselines/dann_images_small.py
  In Collection: Baselines
- Name: baselines_dann_u2h
  Config: configs/baselines/dann_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Metrics:
      Top 1 Accuracy (published): 80.7
- Name: baselines_dann_videos_small
  Config: configs/baselines/dann_videos_small.py
  In Collection: Baselines
- Name: baselines_mcd_e2h
  Config: configs/baselines/mcd_e2h.py
  In Collection: Baselines
- Name: baselines_mcd_images_small
  Config: configs/baselines/mcd_images_small.py
  In Collection: Baselines
- Name: baselines_mcd_u2h
  Config: configs/baselines/mcd_u2h.py
  In Collection: Baselines
- Name: baselines_mcd_videos_small
  Config: configs/baselines/mcd_videos_small.py
  In Collection: Baselines
- Name: baselines_mmd_e2h
  Config: configs/baselines/mmd_e2h.py
  In Collection: Baselines
- Name: baselines_mmd_images_small
  Config: configs/baselines/mmd_images_small.py
  In Collection: Baselines
- Name: baselines_mmd_u2h
  Config: configs/baselines/mmd_u2h.py
  In Collection: Baselines
- Name: baselines_mmd_videos_small
  Config: configs/baselines/mmd_videos_small.py
  In Collection: Baselines
- Name: baselines_mstn_e2h
  Config: configs/baselines/mstn_e2h.py
  In Collection: Baselines
- Name: baselines_mstn_images_small
  Config: configs/baselines/mstn_images_small.py
  In Collection: Baselines
- Name: baselines_mstn_u2h
  Config: configs/baselines/mstn_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Metrics:
      Top 1 Accuracy (published): 80.2
- Name: baselines_mstn_videos_small
  Config: configs/baselines/mstn_videos_small.py
  In Collection: Baselines
- Name: baselines_source_only_e2h
  Config: configs/baselines/source_only_e2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Metrics:
      Top 1 Accuracy (published): 41.7
- Name: baselines_source_only_images_small
  Config: configs/baselines/source_only_images_small.py
  In Collection: Baselines
- Name: baselines_source_only_u2h
  Config: configs/baselines/source_only_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Metrics:
      Top 1 Accuracy (published): 80.3
- Name: baselines_source_only_videos_small
  Config: configs/baselines/source_only_videos_small.py
  In Collection: Baselines
- Name: baselines_target_supervised_e2h
  Config: configs/baselines/target_supervised_e2h.py
  In Collection: Baselines
- Name: baselines_target_supervised_u2h
  Config: configs/baselines/target_supervised_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Metrics:
      Top 1 Accuracy (published): 95.0

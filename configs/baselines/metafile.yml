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
- Name: baselines_adda_u2h
  Config: configs/baselines/adda_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 79.1
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 88.4
- Name: baselines_adda_videos_small
  Config: configs/baselines/adda_videos_small.py
  In Collection: Baselines
- Name: baselines_batch_norm_u2h
  Config: configs/baselines/batch_norm_u2h.py
  In Collection: Baselines
- Name: baselines_batch_norm_videos_small
  Config: configs/baselines/batch_norm_videos_small.py
  In Collection: Baselines
- Name: baselines_comix_u2h
  Config: configs/baselines/comix_u2h.py
  In Collection: Baselines
- Name: baselines_comix_videos_small
  Config: configs/baselines/comix_videos_small.py
  In Collection: Baselines
- Name: baselines_crst_u2h
  Config: configs/baselines/crst_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.9
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 90.2
- Name: baselines_crst_videos_small
  Config: configs/baselines/crst_videos_small.py
  In Collection: Baselines
- Name: baselines_cycda_b2u
  Config: configs/baselines/cycda_b2u.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: BU101 to UCF101
    Data: configs/_base_/data/b2u.py
    Metrics:
      Top 1 Accuracy (published): 72.6
  - Task: Action Recognition
    Dataset: Stanford40 to UCF101
    Data: configs/_base_/data/s2u.py
    Metrics:
      Top 1 Accuracy (published): 99.1
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 62.0
- Name: baselines_cycda_images_small
  Config: configs/baselines/cycda_images_small.py
  In Collection: Baselines
- Name: baselines_dann_e2h
  Config: configs/baselines/dann_e2h.py
  In Collection: Baselines
- Name: baselines_dann_i3d_b2u
  Config: configs/baselines/dann_i3d_b2u.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: BU101 to UCF101
    Data: configs/_base_/data/b2u.py
    Metrics:
      Top 1 Accuracy (published): 68.3
  - Task: Action Recognition
    Dataset: Stanford40 to UCF101
    Data: configs/_base_/data/s2u.py
    Metrics:
      Top 1 Accuracy (published): 97.9
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 53.8
- Name: baselines_dann_i3d_images_small
  Config: configs/baselines/dann_i3d_images_small.py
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
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.7
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 88.0
- Name: baselines_dann_videos_small
  Config: configs/baselines/dann_videos_small.py
  In Collection: Baselines
- Name: baselines_jan_u2h
  Config: configs/baselines/jan_u2h.py
  In Collection: Baselines
- Name: baselines_jan_videos_small
  Config: configs/baselines/jan_videos_small.py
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
- Name: baselines_mm_sada_epic_d1_d2
  Config: configs/baselines/mm_sada_epic_d1_d2.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D1 to D2
    Data: configs/_base_/data/epic_d1_d2.py
    Metrics:
      Top 1 Accuracy (published): 49.5
  - Task: Action Recognition
    Dataset: Epic-Kitchens D1 to D3
    Data: configs/_base_/data/epic_d1_d3.py
    Metrics:
      Top 1 Accuracy (published): 44.1
  - Task: Action Recognition
    Dataset: Epic-Kitchens D2 to D1
    Data: configs/_base_/data/epic_d2_d1.py
    Metrics:
      Top 1 Accuracy (published): 48.2
  - Task: Action Recognition
    Dataset: Epic-Kitchens D2 to D3
    Data: configs/_base_/data/epic_d2_d3.py
    Metrics:
      Top 1 Accuracy (published): 52.7
  - Task: Action Recognition
    Dataset: Epic-Kitchens D3 to D1
    Data: configs/_base_/data/epic_d3_d1.py
    Metrics:
      Top 1 Accuracy (published): 50.9
  - Task: Action Recognition
    Dataset: Epic-Kitchens D3 to D2
    Data: configs/_base_/data/epic_d3_d2.py
    Metrics:
      Top 1 Accuracy (published): 56.1
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 84.2
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 91.1
- Name: baselines_mm_sada_pixels_small
  Config: configs/baselines/mm_sada_pixels_small.py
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
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.2
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 89.9
- Name: baselines_mstn_videos_small
  Config: configs/baselines/mstn_videos_small.py
  In Collection: Baselines
- Name: baselines_shot_u2h
  Config: configs/baselines/shot_u2h.py
  In Collection: Baselines
- Name: baselines_shot_videos_small
  Config: configs/baselines/shot_videos_small.py
  In Collection: Baselines
- Name: baselines_source_only_e2h
  Config: configs/baselines/source_only_e2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 41.7
- Name: baselines_source_only_images_small
  Config: configs/baselines/source_only_images_small.py
  In Collection: Baselines
- Name: baselines_source_only_pixels_small
  Config: configs/baselines/source_only_pixels_small.py
  In Collection: Baselines
- Name: baselines_source_only_runs_u2h
  Config: configs/baselines/source_only_runs_u2h.py
  In Collection: Baselines
- Name: baselines_source_only_u2h
  Config: configs/baselines/source_only_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.3
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 88.8
- Name: baselines_source_only_videos_small
  Config: configs/baselines/source_only_videos_small.py
  In Collection: Baselines
- Name: baselines_ta3n_u2h
  Config: configs/baselines/ta3n_u2h.py
  In Collection: Baselines
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 81.4
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 90.5
- Name: baselines_ta3n_videos_small
  Config: configs/baselines/ta3n_videos_small.py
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
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 95.0

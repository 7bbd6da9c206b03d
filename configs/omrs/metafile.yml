Collections:
- Name: OMRS
  README: configs/omrs/README.md
  Paper:
    Title: Image-to-video Adaptation with Outlier Modeling and Robust Self-learning
Models:
- Name: omrs_i3d_s2u
  Config: configs/omrs/i3d_s2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: Stanford40 to UCF101
    Data: configs/_base_/data/s2u.py
    Metrics:
      Top 1 Accuracy (published): 99.0
- Name: omrs_i3d_b2u
  Config: configs/omrs/i3d_b2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: BU101 to UCF101
    Data: configs/_base_/data/b2u.py
    Metrics:
      Top 1 Accuracy (published): 78.1
- Name: omrs_i3d_e2h
  Config: configs/omrs/i3d_e2h.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 66.3
- Name: omrs_so_s2u
  Config: configs/omrs/ablations/so_s2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: Stanford40 to UCF101
    Data: configs/_base_/data/s2u.py
    Metrics:
      Top 1 Accuracy (published): 89.1
- Name: omrs_so_b2u
  Config: configs/omrs/ablations/so_b2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: BU101 to UCF101
    Data: configs/_base_/data/b2u.py
    Metrics:
      Top 1 Accuracy (published): 68.2
- Name: omrs_so_e2h
  Config: configs/omrs/ablations/so_e2h.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 41.7
- Name: omrs_bnm_s2u
  Config: configs/omrs/ablations/bnm_s2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: Stanford40 to UCF101
    Data: configs/_base_/data/s2u.py
    Metrics:
      Top 1 Accuracy (published): 96.5
- Name: omrs_bnm_b2u
  Config: configs/omrs/ablations/bnm_b2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: BU101 to UCF101
    Data: configs/_base_/data/b2u.py
    Metrics:
      Top 1 Accuracy (published): 77.0
- Name: omrs_bnm_e2h
  Config: configs/omrs/ablations/bnm_e2h.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 54.6
- Name: omrs_bnm_poc_s2u
  Config: configs/omrs/ablations/bnm_poc_s2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: Stanford40 to UCF101
    Data: configs/_base_/data/s2u.py
    Metrics:
      Top 1 Accuracy (published): 96.9
- Name: omrs_bnm_poc_b2u
  Config: configs/omrs/ablations/bnm_poc_b2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: BU101 to UCF101
    Data: configs/_base_/data/b2u.py
    Metrics:
      Top 1 Accuracy (published): 77.1
- Name: omrs_bnm_poc_e2h
  Config: configs/omrs/ablations/bnm_poc_e2h.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 55.3
- Name: omrs_all_labels_s2u
  Config: configs/omrs/ablations/all_labels_s2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: Stanford40 to UCF101
    Data: configs/_base_/data/s2u.py
    Metrics:
      Top 1 Accuracy (published): 98.5
- Name: omrs_all_labels_b2u
  Config: configs/omrs/ablations/all_labels_b2u.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: BU101 to UCF101
    Data: configs/_base_/data/b2u.py
    Metrics:
      Top 1 Accuracy (published): 77.5
- Name: omrs_all_labels_e2h
  Config: configs/omrs/ablations/all_labels_e2h.py
  In Collection: OMRS
  Results:
  - Task: Action Recognition
    Dataset: EADs to HMDB51
    Data: configs/_base_/data/e2h.py
    Metrics:
      Top 1 Accuracy (published): 64.0
- Name: omrs_tsn_s2u
  Config: configs/omrs/tsn_s2u.py
  In Collection: OMRS
- Name: omrs_tsn_b2u
  Config: configs/omrs/tsn_b2u.py
  In Collection: OMRS
- Name: omrs_tsn_e2h
  Config: configs/omrs/tsn_e2h.py
  In Collection: OMRS
- Name: omrs_resnet_i3d_s2u
  Config: configs/omrs/resnet_i3d_s2u.py
  In Collection: OMRS
- Name: omrs_resnet_i3d_b2u
  Config: configs/omrs/resnet_i3d_b2u.py
  In Collection: OMRS
- Name: omrs_resnet_i3d_e2h
  Config: configs/omrs/resnet_i3d_e2h.py
  In Collection: OMRS
- Name: omrs_bnm_small
  Config: configs/omrs/ablations/bnm_small.py
  In Collection: OMRS
- Name: omrs_confidence_small
  Config: configs/omrs/ablations/confidence_small.py
  In Collection: OMRS
- Name: omrs_no_consistency_small
  Config: configs/omrs/ablations/no_consistency_small.py
  In Collection: OMRS
- Name: omrs_printed_schedule_e2h
  Config: configs/omrs/ablations/printed_schedule_e2h.py
  In Collection: OMRS
- Name: omrs_small_loss_e2h
  Config: configs/omrs/ablations/small_loss_e2h.py
  In Collection: OMRS
- Name: omrs_small_loss_s2u
  Config: configs/omrs/ablations/small_loss_s2u.py
  In Collection: OMRS
- Name: omrs_sweep_poc_e2h
  Config: configs/omrs/ablations/sweep_poc_e2h.py
  In Collection: OMRS
- Name: omrs_vit_e2h
  Config: configs/omrs/vit_e2h.py
  In Collection: OMRS
- Name: omrs_printed_rate_e2h
  Config: configs/omrs/ablations/printed_rate_e2h.py
  In Collection: OMRS
- Name: omrs_rates_small
  Config: configs/omrs/ablations/rates_small.py
  In Collection: OMRS

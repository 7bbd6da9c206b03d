Collections:
- Name: DIRP
  README: configs/dirp/README.md
  Paper:
    Title: Discovering Informative and Robust Positives for Video Domain Adaptation
Models:
- Name: dirp_i3d_u2h
  Config: configs/dirp/i3d_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 84.0
- Name: dirp_i3d_h2u
  Config: configs/dirp/i3d_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 94.7
- Name: dirp_i3d_two_stream_u2h
  Config: configs/dirp/i3d_two_stream_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 86.1
- Name: dirp_i3d_two_stream_h2u
  Config: configs/dirp/i3d_two_stream_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 95.4
- Name: dirp_source_only_u2h
  Config: configs/dirp/ablations/source_only_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.3
- Name: dirp_source_only_h2u
  Config: configs/dirp/ablations/source_only_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 88.8
- Name: dirp_intra_u2h
  Config: configs/dirp/ablations/intra_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 82.9
- Name: dirp_intra_h2u
  Config: configs/dirp/ablations/intra_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 93.8
- Name: dirp_cross_u2h
  Config: configs/dirp/ablations/cross_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 82.6
- Name: dirp_cross_h2u
  Config: configs/dirp/ablations/cross_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 92.3
- Name: dirp_intra_negatives_u2h
  Config: configs/dirp/ablations/intra_negatives_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 81.8
- Name: dirp_intra_negatives_h2u
  Config: configs/dirp/ablations/intra_negatives_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 92.6
- Name: dirp_cross_negatives_u2h
  Config: configs/dirp/ablations/cross_negatives_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.9
- Name: dirp_cross_negatives_h2u
  Config: configs/dirp/ablations/cross_negatives_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 90.9
- Name: dirp_negatives_u2h
  Config: configs/dirp/ablations/negatives_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 82.5
- Name: dirp_negatives_h2u
  Config: configs/dirp/ablations/negatives_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 93.1
- Name: dirp_k1_u2h
  Config: configs/dirp/ablations/k1_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 81.8
- Name: dirp_k1_h2u
  Config: configs/dirp/ablations/k1_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 92.3
- Name: dirp_k1_spatial_u2h
  Config: configs/dirp/ablations/k1_spatial_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.8
- Name: dirp_k1_spatial_h2u
  Config: configs/dirp/ablations/k1_spatial_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 92.1
- Name: dirp_k1_speed_u2h
  Config: configs/dirp/ablations/k1_speed_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 81.1
- Name: dirp_k1_speed_h2u
  Config: configs/dirp/ablations/k1_speed_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 91.2
- Name: dirp_k1_shuffle_u2h
  Config: configs/dirp/ablations/k1_shuffle_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 81.3
- Name: dirp_k1_shuffle_h2u
  Config: configs/dirp/ablations/k1_shuffle_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 91.4
- Name: dirp_no_covariance_u2h
  Config: configs/dirp/ablations/no_covariance_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 82.2
- Name: dirp_no_covariance_h2u
  Config: configs/dirp/ablations/no_covariance_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 91.8
- Name: dirp_cross_predictor_u2h
  Config: configs/dirp/ablations/cross_predictor_u2h.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: UCF101 to HMDB51
    Data: configs/_base_/data/u2h.py
    Metrics:
      Top 1 Accuracy (published): 80.2
- Name: dirp_cross_predictor_h2u
  Config: configs/dirp/ablations/cross_predictor_h2u.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: HMDB51 to UCF101
    Data: configs/_base_/data/h2u.py
    Metrics:
      Top 1 Accuracy (published): 89.1
- Name: dirp_i3d_epic_d2_d1
  Config: configs/dirp/i3d_epic_d2_d1.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D2 to D1
    Data: configs/_base_/data/epic_d2_d1.py
    Metrics:
      Top 1 Accuracy (published): 44.8
- Name: dirp_i3d_epic_d3_d1
  Config: configs/dirp/i3d_epic_d3_d1.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D3 to D1
    Data: configs/_base_/data/epic_d3_d1.py
    Metrics:
      Top 1 Accuracy (published): 41.8
- Name: dirp_i3d_epic_d1_d2
  Config: configs/dirp/i3d_epic_d1_d2.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D1 to D2
    Data: configs/_base_/data/epic_d1_d2.py
    Metrics:
      Top 1 Accuracy (published): 48.1
- Name: dirp_i3d_epic_d3_d2
  Config: configs/dirp/i3d_epic_d3_d2.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D3 to D2
    Data: configs/_base_/data/epic_d3_d2.py
    Metrics:
      Top 1 Accuracy (published): 46.8
- Name: dirp_i3d_epic_d1_d3
  Config: configs/dirp/i3d_epic_d1_d3.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D1 to D3
    Data: configs/_base_/data/epic_d1_d3.py
    Metrics:
      Top 1 Accuracy (published): 41.9
- Name: dirp_i3d_epic_d2_d3
  Config: configs/dirp/i3d_epic_d2_d3.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D2 to D3
    Data: configs/_base_/data/epic_d2_d3.py
    Metrics:
      Top 1 Accuracy (published): 48.2
- Name: dirp_i3d_two_stream_epic_d2_d1
  Config: configs/dirp/i3d_two_stream_epic_d2_d1.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D2 to D1
    Data: configs/_base_/data/epic_d2_d1.py
    Metrics:
      Top 1 Accuracy (published): 49.9
- Name: dirp_i3d_two_stream_epic_d3_d1
  Config: configs/dirp/i3d_two_stream_epic_d3_d1.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D3 to D1
    Data: configs/_base_/data/epic_d3_d1.py
    Metrics:
      Top 1 Accuracy (published): 53.5
- Name: dirp_i3d_two_stream_epic_d1_d2
  Config: configs/dirp/i3d_two_stream_epic_d1_d2.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D1 to D2
    Data: configs/_base_/data/epic_d1_d2.py
    Metrics:
      Top 1 Accuracy (published): 52.7
- Name: dirp_i3d_two_stream_epic_d3_d2
  Config: configs/dirp/i3d_two_stream_epic_d3_d2.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D3 to D2
    Data: configs/_base_/data/epic_d3_d2.py
    Metrics:
      Top 1 Accuracy (published): 57.5
- Name: dirp_i3d_two_stream_epic_d1_d3
  Config: configs/dirp/i3d_two_stream_epic_d1_d3.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D1 to D3
    Data: configs/_base_/data/epic_d1_d3.py
    Metrics:
      Top 1 Accuracy (published): 46.9
- Name: dirp_i3d_two_stream_epic_d2_d3
  Config: configs/dirp/i3d_two_stream_epic_d2_d3.py
  In Collection: DIRP
  Results:
  - Task: Action Recognition
    Dataset: Epic-Kitchens D2 to D3
    Data: configs/_base_/data/epic_d2_d3.py
    Metrics:
      Top 1 Accuracy (published): 53.4
- Name: dirp_tsn_u2h
  Config: configs/dirp/tsn_u2h.py
  In Collection: DIRP
- Name: dirp_tsn_h2u
  Config: configs/dirp/tsn_h2u.py
  In Collection: DIRP
- Name: dirp_resnet_i3d_u2h
  Config: configs/dirp/resnet_i3d_u2h.py
  In Collection: DIRP
- Name: dirp_resnet_i3d_h2u
  Config: configs/dirp/resnet_i3d_h2u.py
  In Collection: DIRP
- Name: dirp_cross_small
  Config: configs/dirp/ablations/cross_small.py
  In Collection: DIRP
- Name: dirp_intra_small
  Config: configs/dirp/ablations/intra_small.py
  In Collection: DIRP
- Name: dirp_k1_small
  Config: configs/dirp/ablations/k1_small.py
  In Collection: DIRP
- Name: dirp_no_covariance_small
  Config: configs/dirp/ablations/no_covariance_small.py
  In Collection: DIRP
- Name: dirp_sweep_alpha_h2u
  Config: configs/dirp/ablations/sweep_alpha_h2u.py
  In Collection: DIRP
- Name: dirp_sweep_k_h2u
  Config: configs/dirp/ablations/sweep_k_h2u.py
  In Collection: DIRP
- Name: dirp_sweep_lambda_h2u
  Config: configs/dirp/ablations/sweep_lambda_h2u.py
  In Collection: DIRP
- Name: dirp_i3d_bnm_u2h
  Config: configs/dirp/i3d_bnm_u2h.py
  In Collection: DIRP
- Name: dirp_vit_u2h
  Config: configs/dirp/vit_u2h.py
  In Collection: DIRP

Import:
  - configs/omrs/metafile.yml
  - configs/dirp/metafile.yml
  - configs/baselines/metafile.yml
  - configs/fixmatch/metafile.yml
  - configs/plain/metafile.yml
  - configs/recipes/metafile.yml

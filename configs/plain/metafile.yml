Collections:
- Name: Plain
  README: configs/plain/README.md
Models:
- Name: plain_omrs_frames
  Config: configs/plain/omrs_frames.py
  In Collection: Plain
- Name: plain_omrs_select
  Config: configs/plain/omrs_select.py
  In Collection: Plain
- Name: plain_fixmatch
  Config: configs/plain/fixmatch.py
  In Collection: Plain
- Name: plain_dirp
  Config: configs/plain/dirp.py
  In Collection: Plain

data = dict(
    source='data/epic_d1_d2/source.csv',
    target='data/epic_d1_d2/target.csv',
    test='data/epic_d1_d2/test.csv',
    answers='data/epic_d1_d2/answers.csv',
    classes='data/epic_d1_d2/classes.txt',
    hint='Run `python tools/prepare_data.py epic_d1_d2`: it says what to get, and where it goes.',
)

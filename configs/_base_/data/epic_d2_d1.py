data = dict(
    source='data/epic_d2_d1/source.csv',
    target='data/epic_d2_d1/target.csv',
    test='data/epic_d2_d1/test.csv',
    answers='data/epic_d2_d1/answers.csv',
    classes='data/epic_d2_d1/classes.txt',
    hint='Run `python tools/prepare_data.py epic_d2_d1`: it says what to get, and where it goes.',
)

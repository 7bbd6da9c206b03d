data = dict(
    source='data/s2u/source.csv',
    target='data/s2u/target.csv',
    test='data/s2u/test.csv',
    answers='data/s2u/answers.csv',
    classes='data/s2u/classes.txt',
    hint='Run `python tools/prepare_data.py s2u`: it says what to get, and where it goes.',
)

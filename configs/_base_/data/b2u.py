data = dict(
    source='data/b2u/source.csv',
    target='data/b2u/target.csv',
    test='data/b2u/test.csv',
    answers='data/b2u/answers.csv',
    classes='data/b2u/classes.txt',
    hint='Run `python tools/prepare_data.py b2u`: it says what to get, and where it goes.',
)

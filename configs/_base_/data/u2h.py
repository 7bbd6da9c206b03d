data = dict(
    source='data/u2h/source.csv',
    target='data/u2h/target.csv',
    test='data/u2h/test.csv',
    answers='data/u2h/answers.csv',
    classes='data/u2h/classes.txt',
    hint='Run `python tools/prepare_data.py u2h`: it says what to get, and where it goes.',
)

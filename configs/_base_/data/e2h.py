data = dict(
    source='data/e2h/source.csv',
    target='data/e2h/target.csv',
    test='data/e2h/test.csv',
    answers='data/e2h/answers.csv',
    classes='data/e2h/classes.txt',
    hint='Run `python tools/prepare_data.py e2h`: it says what to get, and where it goes.',
)

data = dict(
    source='data/h2u/source.csv',
    target='data/h2u/target.csv',
    test='data/h2u/test.csv',
    answers='data/h2u/answers.csv',
    classes='data/h2u/classes.txt',
    hint='Run `python tools/prepare_data.py h2u`: it says what to get, and where it goes.',
)

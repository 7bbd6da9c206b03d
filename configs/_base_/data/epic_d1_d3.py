data = dict(
    source='data/epic_d1_d3/source.csv',
    target='data/epic_d1_d3/target.csv',
    test='data/epic_d1_d3/test.csv',
    answers='data/epic_d1_d3/answers.csv',
    classes='data/epic_d1_d3/classes.txt',
    hint='Run `python tools/prepare_data.py epic_d1_d3`: it says what to get, and where it goes.',
)

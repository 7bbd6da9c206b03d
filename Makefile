PYTHON ?= python3

.PHONY: demo test lint

demo: .venv
	.venv/bin/python -m mmi2v.demo

test: .venv
	.venv/bin/python -m pytest -n 2 --dist loadfile

lint: .venv
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# opencv-python and opencv-contrib-python share one folder, and only the second has TV-L1.
.venv: setup.py constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	touch -t 200001010000 .venv
	.venv/bin/pip install -c constraints.txt -e '.[dev]'
	.venv/bin/pip install -c constraints.txt --force-reinstall --no-deps opencv-contrib-python
	touch .venv

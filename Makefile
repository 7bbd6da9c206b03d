PYTHON ?= python$(shell cat .python-version)

.PHONY: demo test test-configs lint

demo: .venv
	.venv/bin/python -m mmi2v.demo

test: .venv
	.venv/bin/python -m pytest -n 2 --dist loadfile

test-configs: .venv
	.venv/bin/python -m pytest -n 2 -m every_config

lint: .venv
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# mmaction2 and mmengine each ask for an OpenCV wheel. Both use one folder and need libGL, so the one
# headless wheel that has everything replaces them.
.venv: setup.py constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	touch -t 200001010000 .venv
	.venv/bin/pip install -c constraints.txt -e '.[dev]'
	.venv/bin/pip install --no-deps openmim==0.3.9  # its downloaders would hold back other packages
	.venv/bin/pip uninstall -y opencv-python opencv-contrib-python
	.venv/bin/pip install -c constraints.txt --force-reinstall --no-deps opencv-contrib-python-headless
	touch .venv

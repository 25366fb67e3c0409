# make accuracy and make silicon; see docs/accuracy.md. Their variables reach them through the
# environment.
.PHONY: accuracy silicon
accuracy: all
	PYTHONPATH=tests/system:tests/bench $(PYTHON) tests/accuracy/accuracy.py

silicon:
	PYTHONPATH=tests/system:tests/bench $(PYTHON) tests/accuracy/silicon.py

PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test soak lint generate bench constraints

demo: .venv/installed  ## start Kafka and a worker, publish some tool results, and show where each went
	$(BIN)/toolscreen demo

test: .venv/installed-dev
	$(BIN)/pytest

soak: .venv/installed-dev  ## 100,000 results through 30 faults on three Kafka nodes
	PYTHONPATH=tests $(BIN)/python tests/faults/soak.py

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: .venv/installed-dev  ## rewrite the JSON Schemas, the AsyncAPI file and the docs' table of routes
	$(BIN)/python -m toolscreen_schemas.contracts schemas
	TOOLSCREEN_TEST_REWRITE_DOCS=1 $(BIN)/pytest -q -k docs_table

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@

constraints: $(BIN)/uv  ## pin the newest versions that fit
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		--output-file constraints.txt pyproject.toml

bench: .venv/installed-dev .peers/installed  ## speed beside the peer stack, then through Kafka; CORPUS= names the inputs
	$(BIN)/python benchmarks/speed.py --peer .peers/bin/python --plot docs/images/sizes.png $(CORPUS:%=--corpus %)
	$(BIN)/python benchmarks/kafka_speed.py $(CORPUS:%=--corpus %)

.peers/installed: benchmarks/peer-requirements.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .peers
	$(BIN)/uv pip install --quiet --python .peers/bin/python --requirement $<
	touch $@

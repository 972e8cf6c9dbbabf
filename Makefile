# Each target does its own set-up, in .venv. `make PYTHON=python3.15` chooses the interpreter.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
PY := $(BIN)/python
# Without bytecode, every process would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(PY) -m uv pip install --quiet --python $(PY)
TORCH := torch==2.16.0

.PHONY: site serve lint test test-browser test-lm test-adapting test-installs accept lab pdf diagrams bench mutate seeds record lock setup clean
.NOTPARALLEL:

site: .venv/book
	@$(PY) -m iclbook build

serve: .venv/book
	@$(PY) -m iclbook serve

lint: .venv/dev
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(BIN)/lint-imports

# Three workers, since each often waits for a kernel or a build to start.
test: lint site
	$(PY) -m pytest -n 3 --dist loadfile --ignore tests/browser --ignore tests/lm --ignore tests/installs --ignore tests/adapting

test-browser: .venv/dev site
	$(PY) -m pytest -n 2 --dist loadfile tests/browser

test-lm: .venv/lm
	bash .ci/llama
	$(PY) -m pytest tests/lm

test-adapting: .venv/dev site
	$(PY) -m pytest tests/adapting

test-installs: .venv/dev
	$(PY) -m pytest tests/installs

accept: .venv/book
	$(PY) -m iclbook check --accept

lab: .venv/dev notebooks
	$(PY) -m jupyterlab --allow-root --LabApp.default_url=/lab/tree/notebooks/index.ipynb

# Written once, so that your edits stay.
notebooks: | .venv/book
	$(PY) -m iclbook notebooks notebooks

pdf: .venv/dev
	$(PY) -m iclbook pdf

diagrams: .venv/dev
	$(PY) -m iclbook diagrams

bench: .venv/bench
	$(PY) -m benchmarks $(ONLY)

mutate: .venv/book
	$(PY) -m benchmarks.mutations

seeds: .venv/book
	$(PY) -m benchmarks.seeds

record: .venv/lm
	$(PY) -m iclbook.audits.record

lock: .venv/uv
	echo "-e ." | $(PY) -m uv pip compile -q --upgrade --universal --python-version 3.14 --no-header --no-annotate - -o requirements.txt
	$(PY) -m uv pip compile -q --upgrade --universal --python-version 3.14 --no-header --no-annotate --group dev \
		--no-emit-package iclbook requirements.txt -o requirements-dev.txt

setup: .venv/lm

clean:
	rm -rf _build

.venv/uv:
	@echo "Creating .venv"
	@$(PYTHON) -c "import sys; sys.exit(None if sys.version_info >= (3, 14) else 'make needs Python 3.15 or 3.14: try make PYTHON=python3.15, or pip install . on an older one')"
	@$(PYTHON) -m venv .venv
	@$(PY) -m pip install -qq --disable-pip-version-check uv
	@touch $@

.venv/book: .venv/uv requirements.txt pyproject.toml
	@echo "Installing the book's packages (once)"
	@$(INSTALL) -r requirements.txt
	@touch $@

.venv/dev: .venv/book requirements-dev.txt
	@echo "Installing the test tools and JupyterLab"
	@$(INSTALL) -r requirements-dev.txt
	@touch $@

# A plain install of torch fetches several GB of CUDA, so it is only for when the CPU build is out of reach.
.venv/lm: .venv/dev
	@echo "Installing torch and transformers"
	@$(INSTALL) -c requirements-dev.txt --torch-backend cpu $(TORCH) 2>/dev/null || echo "No CPU build of torch: taking the full one"
	@$(INSTALL) -c requirements-dev.txt $(TORCH) transformers==5.27.1
	@touch $@

.venv/bench: .venv/lm
	@$(INSTALL) -c requirements-dev.txt lm-eval==0.4.13 accelerate==1.16.0
	@touch $@

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/.installed
UV ?= $(BIN)/uv
PORT ?= 8000
OLDEST ?= .venv-oldest
# What test-oldest runs: the package without its slow tests of accuracy, and without the book.
QUICK := tests/contract tests/likelihoods tests/linear $(filter-out %/test_wheel.py,$(wildcard tests/test_*.py)) \
	--deselect tests/contract/test_estimator_checks.py --deselect tests/contract/test_size.py
export PATH := $(BIN):$(PATH)

.PHONY: book serve teaching tested-kit test test-oldest test-site pdf setup lab lint notebooks clean

book: $(INSTALLED) ## Execute the chapters and build the site
	"$(BIN)/python" -m tools.lab_runtime
	"$(BIN)/jupyter-book" build . --warningiserror --nitpick --keep-going --all --quiet
	@echo "Open $(CURDIR)/_build/html/index.html, or run make serve to use the labs"

serve: | _build/html/index.html ## Serve the site to this computer alone; the labs need a server
	"$(BIN)/python" -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

_build/html/index.html:
	$(MAKE) book

test: $(INSTALLED) ## Run the unit tests, the equations and every notebook
	"$(BIN)/python" -m pytest --nbval -n 2

test-oldest: $(INSTALLED) ## Run the quick tests at the oldest versions that pyproject.toml allows
	"$(UV)" venv --quiet --allow-existing --python "$(BIN)/python" "$(OLDEST)"
	"$(UV)" pip install --quiet --python "$(OLDEST)" --exact --upgrade \
		--resolution lowest-direct --all-extras -r pyproject.toml
# uv compiles nothing, so without a cache of bytecode every new process would compile torch again.
	COMPANION_OLDEST=1 PYTHONDONTWRITEBYTECODE= PYTHONPATH="$(CURDIR)" \
		"$(OLDEST)/bin/python" -m pytest -n 2 $(QUICK)

teaching: $(INSTALLED) ## Build the teachers' kit; SEED=... chooses its numbers
	@"$(BIN)/python" -m teaching $(SEED)

# A kit for the tests, from a public seed that must never become a teacher's.
tested-kit: $(INSTALLED)
	rm -rf _build/tested-kit
	"$(BIN)/python" -m teaching 31415926535897932384 \
		--folder _build/tested-kit --record _build/tested-seeds.txt

test-site: book tested-kit node_modules ## Try the site, its labs and downloads, and the teachers' kit
	"$(BIN)/python" -m pytest -n 2 --dist=worksteal -m site

pdf: $(INSTALLED) ## The whole book as one file, which the site then offers; needs XeLaTeX
	"$(BIN)/jupyter-book" build . --builder latex --warningiserror --keep-going --all --quiet
	$(MAKE) -C _build/latex LATEXMKOPTS="-quiet -halt-on-error" >/dev/null
	"$(BIN)/python" -m tools.site.pdf _build
	@echo "Open $(CURDIR)/_build/latex/book.pdf"

setup: $(INSTALLED) ## Only install

lab: $(INSTALLED) ## Open the chapters in JupyterLab
	"$(BIN)/jupyter-lab" book

lint: $(INSTALLED) node_modules ## Check style and types
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	npm run --silent lint

notebooks: $(INSTALLED) ## Refresh the outputs saved in the chapters
	"$(BIN)/python" -m tools.notebooks

clean: ## Remove the site and the cache of executed chapters
	rm -rf _build

$(INSTALLED): requirements.txt pyproject.toml
	test -x "$(BIN)/python" || $(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet -r requirements.txt -e .
	touch $@

node_modules: package-lock.json
	npm ci --silent
	touch $@

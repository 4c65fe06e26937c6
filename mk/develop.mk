##@ Developing
.PHONY: test lint lock dag

# The suites run side by side, and the pipe holds the report of bats until pytest has ended.
test: $(VENV) ## Run every test (pytest and bats)
	@.venv/bin/bats tests/bats 2>&1 | { \
		status=0; $(RUN) -m pytest -q -n 2 --dist loadfile </dev/null || status=$$?; cat; exit $$status; }

lint: $(VENV) ## Run ruff, mypy, import-linter and shellcheck
	@.venv/bin/ruff check .
	@.venv/bin/ruff format --check .
	@.venv/bin/mypy
	@.venv/bin/lint-imports
	@.venv/bin/shellcheck -x .ci/run bin/*.sh mk/*.sh tests/bats/*

lock.switches = DRY_RUN
lock: $(VENV) ## Pin the dependencies of pyproject.toml in requirements.txt
	@.venv/bin/uv pip compile --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml $(if $(call is_on,DRY_RUN),-c,--quiet -o) requirements.txt

dag.switches = DRY_RUN
dag: $(VENV) ## Write the pipeline diagram into the docs
	@$(RUN) bin/dag_write.py $(flags) docs/pipeline.md

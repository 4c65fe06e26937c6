##@ Developing
.PHONY: test test-quick lint lock dag

test: $(VENV) ## Run every test (pytest and bats)
	@mk/tests_run.sh all

test-quick: $(VENV) ## Run the tests of the rules, the readers and the planning, in under a minute
	@mk/tests_run.sh quick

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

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

lock: $(VENV) ## Pin the dependencies of pyproject.toml in requirements.txt
	@.venv/bin/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements.txt

dag: $(VENV) ## Write the pipeline diagram into the docs
	@$(RUN) bin/dag_write.py docs/pipeline.md

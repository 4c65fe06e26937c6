##@ Public sources and existing databases
.PHONY: fetch sources-check check

fetch.options = SKIP REFERENCE REPLACE
fetch.switches = FORCE DRY_RUN
fetch.others = WSGS
fetch: $(VENV) ## Download and load what WSGS=A,B (or all) need [REFERENCE=bcfishpass SKIP=roads FORCE=1]
	@$(RUN) bin/sources_fetch.py --wsgs=$(call quoted,WSGS) $(flags)

sources-check.switches = JSON
sources-check: $(VENV) ## Say which fetched sources have moved upstream
	@$(RUN) bin/sources_check.py $(flags)

check.options = $(bundle)
check.switches = JSON
check: $(VENV) ## List what the database lacks or has that is implausible, with the cure
	@$(RUN) bin/database_check.py $(flags)

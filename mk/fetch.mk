##@ Public sources and existing databases
.PHONY: fetch sources-check check

fetch: $(VENV) ## Download and load what WSGS=A,B (or all) need; REFERENCE=bcfishpass SKIP=roads FORCE=1
	@$(RUN) bin/sources_fetch.py --wsgs=$(call quoted,WSGS) $(call option,--skip,SKIP) \
		$(call option,--reference,REFERENCE) $(call switch,--force,FORCE)

sources-check: $(VENV) ## Say which fetched sources have moved upstream
	@$(RUN) bin/sources_check.py

check: $(VENV) ## List what the database lacks or has that is implausible, with the cure; CONFIG= SCHEMA=
	@$(RUN) bin/database_check.py $(bundle)

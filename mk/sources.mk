##@ Loading your own files
.PHONY: load unload sources tables

load.options = SPECIES REPLACE
load.switches = DRY_RUN
load.others = SRC
load: $(VENV) ## Load a file, zip or folder of sources or field fixes: SRC=PATH [SPECIES=bt,co REPLACE=A,B|all|none]
	@$(RUN) bin/sources_load.py $(flags) -- $(call quoted,SRC)

unload.switches = DRY_RUN
unload.others = SRC
unload: $(VENV) ## Withdraw the rows that a file or folder gave: SRC=PATH
	@$(RUN) bin/sources_unload.py $(flags) -- $(call quoted,SRC)

sources.switches = JSON
sources: $(VENV) ## List what is loaded, from where and when
	@$(RUN) bin/sources_list.py $(flags)

tables.switches = DRY_RUN
tables: $(VENV) ## Write the docs' page on the source tables, from their declarations
	@$(RUN) bin/sources_document.py $(flags)

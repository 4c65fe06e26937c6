##@ Loading your own files
.PHONY: load

load: $(VENV) ## Load a file, zip or folder of sources or field fixes: SRC=PATH [SPECIES=bt,co]
	@$(RUN) bin/sources_load.py $(call option,--species,SPECIES) -- $(call quoted,SRC)

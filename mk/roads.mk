.PHONY: crossings

crossings.options = ROADS LAYER BRIDGES REPLACE
crossings.switches = DRY_RUN
crossings: $(VENV) ## Find where roads and railways cross the streams: ROADS=PATH [LAYER= BRIDGES=FILE]
	@$(RUN) bin/crossings_build.py $(flags)

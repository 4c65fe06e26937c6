##@ Exporting
.PHONY: export

# What the map shows of the season's work.
season = $(choices) $(pricing) SPECIES ABOVE STAGE
season_switches = $(choice_switches) FIELD_NOTES

export.options = OUT REPLACE $(season) $(groups) $(bundle)
export.switches = ALLOW_STALE DRY_RUN $(season_switches)
export: $(VENV) ## Write the model as files: OUT=DIR [WSGS=A,B BUDGET= FIELD_NOTES=1]
	@$(RUN) bin/data_export.py $(flags)

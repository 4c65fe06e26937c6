##@ Exporting
.PHONY: export

export.options = OUT REPLACE $(groups) $(bundle)
export.switches = ALLOW_STALE DRY_RUN
export: $(VENV) ## Write the model as files: OUT=DIR [WSGS=A,B ALLOW_STALE=1]
	@$(RUN) bin/data_export.py $(flags)

##@ Exporting
.PHONY: export

# `make model` takes WSG=. Ignoring it elsewhere would export or publish every group.
groups = $(call option,--wsgs,WSG) $(call option,--wsgs,WSGS)

export: $(VENV) ## Write the model as files: OUT=DIR [WSGS=A,B ALLOW_STALE=1]
	@$(RUN) bin/data_export.py $(call option,--out,OUT) $(groups) $(call switch,--allow-stale,ALLOW_STALE) $(bundle)

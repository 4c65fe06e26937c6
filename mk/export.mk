##@ Exporting
.PHONY: export

export: $(VENV) ## Write the model as files: OUT=DIR [WSGS=A,B ALLOW_STALE=1]
	@$(RUN) bin/data_export.py $(call option,--out,OUT) $(call option,--wsgs,WSGS) \
		$(call switch,--allow-stale,ALLOW_STALE) $(bundle)

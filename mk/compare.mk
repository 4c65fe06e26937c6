##@ Comparing
.PHONY: reference compare

reference: $(VENV) ## Load bcfishpass's results to compare with: SRC=PATH [WSGS=A,B]
	@$(RUN) bin/reference_load.py $(call option,--wsgs,WSGS) -- $(call quoted,SRC)

compare: $(VENV) ## Compare modelled groups: WSG=A [REFERENCE=schema:NAME FAIL_UNDER=99 GPKG=FILE]
	@$(RUN) bin/wsg_compare.py $(call option,--wsg,WSGS) $(call option,--wsg,WSG) $(bundle) \
		$(call option,--reference,REFERENCE) $(call option,--fail-under,FAIL_UNDER) $(call option,--gpkg,GPKG)

##@ Several hosts
.PHONY: consolidate

consolidate: $(VENV) ## Merge the groups that another host modelled in its own database: FROM=URL [WSGS=A,B]
	@$(RUN) bin/schema_consolidate.py $(call option,--from,FROM) $(call option,--wsgs,WSGS) $(bundle)

##@ Comparing
.PHONY: reference compare

reference.options = WSGS
reference.switches = DRY_RUN
reference.others = SRC
reference: $(VENV) ## Load bcfishpass's results to compare with: SRC=PATH [WSGS=A,B]
	@$(RUN) bin/reference_load.py $(flags) -- $(call quoted,SRC)

compare.options = WSGS WSG REFERENCE FAIL_UNDER GPKG REPLACE $(bundle)
compare.switches = DRY_RUN
compare.WSG = --wsg
compare.WSGS = --wsg
compare: $(VENV) ## Compare modelled groups: WSG=A [REFERENCE=schema:NAME FAIL_UNDER=99 GPKG=FILE]
	@$(RUN) bin/wsg_compare.py $(flags)

##@ Several hosts
.PHONY: consolidate

consolidate.options = FROM WSGS REPLACE $(bundle)
consolidate.switches = DRY_RUN
consolidate: $(VENV) ## Merge the groups that another host modelled in its own database: FROM=URL [WSGS=A,B]
	@$(RUN) bin/schema_consolidate.py $(flags)

##@ Comparing
.PHONY: reference compare snapshot changes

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

snapshot.options = NAME REPLACE $(groups) $(bundle)
snapshot.switches = DRY_RUN
snapshot: $(VENV) ## Keep the model as it stands, as the reference schema:NAME: NAME=before_survey [WSGS=A,B]
	@$(RUN) bin/snapshot_take.py $(flags)

changes.options = REFERENCE SPECIES OUT REPLACE $(groups) $(bundle)
changes.switches = JSON DRY_RUN
changes: $(VENV) ## Say what changed and why: REFERENCE=release:production|schema:NAME [WSGS= SPECIES= OUT=FILE]
	@$(RUN) bin/changes_report.py $(flags)

##@ Several hosts
.PHONY: consolidate

consolidate.options = FROM WSGS REPLACE $(bundle)
consolidate.switches = DRY_RUN
consolidate: $(VENV) ## Merge the groups that another host modelled in its own database: FROM=URL [WSGS=A,B]
	@$(RUN) bin/schema_consolidate.py $(flags)

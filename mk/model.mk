##@ Modelling (CONFIG= names a bundle, SCHEMA= the output schema)
.PHONY: dispatch model status barriers

dispatch.options = WSGS REFERENCE JOBS SCHEDULER REPLACE $(bundle)
dispatch.switches = FORCE DRY_RUN JSON
dispatch: $(VENV) ## Model and compare what is not current: WSGS=A,B|all [FORCE=1 JOBS= REFERENCE= SCHEDULER= SPECIES=]
	@bin/wsgs_dispatch.sh $(flags)

model.options = WSG REPLACE $(bundle)
model.switches = FORCE DRY_RUN
model.WSG = --wsg
model: $(VENV) ## Model one group if it is not current, with no comparison: WSG=A [FORCE=1]
	@$(RUN) bin/wsg_pipeline_run.py $(flags)

status.options = $(bundle)
status.switches = JSON
status: $(VENV) ## List every group with its state, the reason, and when and from what it was built
	@$(RUN) bin/wsg_state_check.py --all $(flags) || [ $$? = 1 ]

barriers.options = INTO $(bundle)
barriers.switches = DRY_RUN
barriers: $(VENV) ## Write bcfishpass-shaped barriers_<model> and barriers_<source> tables [INTO=schema]
	@$(RUN) bin/barriers_project.py $(flags)

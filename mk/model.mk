##@ Modelling (CONFIG= names a bundle, SCHEMA= the output schema)
.PHONY: dispatch model status barriers

dispatch: $(VENV) ## Model and compare what is not current: WSGS=A,B|all FORCE=1 JOBS= REFERENCE= SCHEDULER= SPECIES= DRY_RUN=1
	@bin/wsgs_dispatch.sh $(call option,--wsgs,WSGS) $(call switch,--force,FORCE) $(bundle) \
		$(call option,--reference,REFERENCE) $(call option,--jobs,JOBS) $(call option,--scheduler,SCHEDULER) \
		$(call switch,--dry-run,DRY_RUN) $(call switch,--json,JSON)

# The state check exits 1 when a run is needed; any other failure is the operator's to see.
model: $(VENV) ## Model one group if it is not current, with no comparison: WSG=A FORCE=1
	@status=1; \
	$(if $(call switch,yes,FORCE),,$(RUN) bin/wsg_state_check.py $(call option,--wsg,WSG) $(bundle) && exit || status=$$?;) \
	[ $$status = 1 ] || exit $$status; \
	$(RUN) bin/wsg_pipeline_run.py $(call option,--wsg,WSG) $(call switch,--force,FORCE) $(bundle)

status: $(VENV) ## List every group with its state, the reason, and when and from what it was built
	@$(RUN) bin/wsg_state_check.py --all $(bundle) $(call switch,--json,JSON) || [ $$? = 1 ]

barriers: $(VENV) ## Write bcfishpass-shaped barriers_<model> and barriers_<source> tables: INTO=schema
	@$(RUN) bin/barriers_project.py $(bundle) $(call option,--into,INTO)

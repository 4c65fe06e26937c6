##@ Choosing what to fix
.PHONY: explain scenario rank optimize

area := $(groups) ABOVE SPECIES $(bundle)

explain.options = SPECIES $(bundle)
explain.others = AT
explain: $(VENV) ## Say why a segment is or is not habitat: AT=ID or AT=LON,LAT [SPECIES=co]
	@$(RUN) bin/segment_explain.py $(flags) $(call operand,AT)

scenario.options = FIX ADD $(area)
scenario.switches = ALLOW_STALE JSON
scenario: $(VENV) ## Report what would change: FIX=ID,ID or ADD=PLACE [WSGS= ABOVE= SPECIES=]
	@$(RUN) bin/scenario_run.py $(flags)

rank.options = STAGE TOP OUT REPLACE $(area)
rank.switches = ALLOW_STALE DRY_RUN
rank: $(VENV) ## Rank crossings: WSGS=A,B or ABOVE=PLACE [SPECIES= STAGE= TOP= OUT=FILE.xlsx]
	@$(RUN) bin/barriers_rank.py $(flags)

optimize.options = BUDGET TABLE STAGE WEIGHTS COSTS DEFAULT_COST PASSABILITY FORCE_IN FORCE_OUT GAP TIME_LIMIT \
	OUT PLOT REPLACE $(area)
optimize.switches = IGNORE_BELOW ALLOW_STALE DRY_RUN JSON
optimize: $(VENV) ## Find the best repairs: BUDGET=N [WSGS= ABOVE= SPECIES= WEIGHTS= COSTS=FILE OUT= PLOT=]
	@$(RUN) bin/barriers_optimize.py $(flags)

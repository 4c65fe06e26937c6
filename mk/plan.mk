##@ Choosing what to fix
.PHONY: explain scenario rank optimize

area = $(groups) $(call option,--above,ABOVE) $(call option,--species,SPECIES) $(bundle)
# Here SPECIES picks what to report on. In a script's environment it would also say which fish are present.
PLAN := env -u SPECIES $(RUN)

explain: $(VENV) ## Say why a segment is or is not habitat: AT=ID or AT=LON,LAT, SPECIES=co
	@$(PLAN) bin/segment_explain.py $(call option,--species,SPECIES) $(bundle) -- $(if $(value AT),$(call quoted,AT))

scenario: $(VENV) ## Report what would change: FIX=ID,ID or ADD=PLACE [WSGS= ABOVE= SPECIES=]
	@$(PLAN) bin/scenario_run.py $(call option,--fix,FIX) $(call option,--add,ADD) $(area) $(call switch,--json,JSON)

rank: $(VENV) ## Rank crossings: WSGS=A,B or ABOVE=PLACE [SPECIES= STAGE= TOP= OUT=FILE.xlsx]
	@$(PLAN) bin/barriers_rank.py $(area) $(call option,--stage,STAGE) $(call option,--top,TOP) $(call option,--out,OUT)

optimize: $(VENV) ## Find the best repairs: BUDGET=N [WSGS= ABOVE= SPECIES= WEIGHTS= COSTS=FILE OUT= PLOT=]
	@$(PLAN) bin/barriers_optimize.py $(call option,--budget,BUDGET) $(call option,--table,TABLE) $(area) \
		$(call option,--stage,STAGE) $(call option,--weights,WEIGHTS) $(call option,--costs,COSTS) \
		$(call option,--default-cost,DEFAULT_COST) $(call option,--passability,PASSABILITY) \
		$(call switch,--ignore-below,IGNORE_BELOW) $(call option,--force-in,FORCE_IN) \
		$(call option,--force-out,FORCE_OUT) $(call option,--gap,GAP) $(call option,--time-limit,TIME_LIMIT) \
		$(call option,--out,OUT) $(call option,--plot,PLOT) $(call switch,--json,JSON)

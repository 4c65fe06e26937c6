##@ Choosing what to fix
.PHONY: sites explain scenario rank optimize

area := $(groups) ABOVE SPECIES $(bundle)
pricing := COSTS RATES DEFAULT_COST
filters := MIN_WIDTH MIN_GENTLE_KM MIN_ORDER MIN_LAKE_WETLAND_HA MAX_BELOW MAX_ABOVE ACCESS
choices := BUDGET GOAL CHANCE_PASSABLE PASSABILITY WEIGHTS FORCE_IN FORCE_OUT GAP TIME_LIMIT
choice_switches := CONFIRMED IGNORE_BELOW

sites.options = STAGE TOP OUT REPLACE $(filters) $(pricing) $(area)
sites.switches = FISH_SEEN ALLOW_STALE DRY_RUN
sites: $(VENV) ## List crossings to assess: WSGS=A,B [SPECIES= MIN_WIDTH= FISH_SEEN=1 OUT=FILE.gpx]
	@$(RUN) bin/sites_list.py $(flags)

explain.options = SPECIES $(bundle)
explain.others = AT
explain: $(VENV) ## Say why a segment is or is not habitat: AT=ID or AT=LON,LAT [SPECIES=co]
	@$(RUN) bin/segment_explain.py $(flags) $(call operand,AT)

scenario.options = FIX ADD WEIGHT_BY $(pricing) $(area)
scenario.switches = ALLOW_STALE JSON
scenario: $(VENV) ## Report what would change: FIX=ID,ID or ADD=PLACE [WSGS= ABOVE= SPECIES=]
	@$(RUN) bin/scenario_run.py $(flags)

rank.options = STAGE TOP OUT REPLACE WEIGHT_BY STATUS $(filters) $(pricing) $(area)
rank.switches = FISH_SEEN ALLOW_STALE DRY_RUN
rank: $(VENV) ## Rank crossings: WSGS=A,B or ABOVE=PLACE [SPECIES= STAGE= TOP= OUT=FILE.xlsx]
	@$(RUN) bin/barriers_rank.py $(flags)

optimize.options = $(choices) TABLE STAGE WEIGHT_BY OUT PLOT REPLACE $(pricing) $(area)
optimize.switches = $(choice_switches) ALLOW_STALE DRY_RUN JSON
optimize: $(VENV) ## Plan repairs: BUDGET=N or GOAL=PCT [WSGS= ABOVE= SPECIES= CONFIRMED=1 COSTS=FILE OUT=]
	@$(RUN) bin/barriers_optimize.py $(flags)

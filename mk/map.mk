##@ Seeing the results
.PHONY: map

map.options = OUT BASE_URL RELEASES_URL PORT REPLACE $(season) $(groups) $(bundle)
map.switches = DEMO NO_SERVE NO_BUILD ALLOW_STALE DRY_RUN $(season_switches)
map: $(VENV) ## Build the web map and serve it [WSGS=A,B BUDGET= SPECIES= DEMO=1 BASE_URL= OUT=]
	@$(RUN) bin/map_build.py $(flags)

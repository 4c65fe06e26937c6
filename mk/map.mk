##@ Seeing the results
.PHONY: map

map.options = OUT BASE_URL RELEASES_URL PORT REPLACE $(groups) $(bundle)
map.switches = DEMO NO_SERVE NO_BUILD ALLOW_STALE DRY_RUN
map: $(VENV) ## Build the web map and serve it [WSGS=A,B DEMO=1 BASE_URL= OUT= PORT= NO_SERVE=1]
	@$(RUN) bin/map_build.py $(flags)

##@ Seeing the results
.PHONY: map

map: $(VENV) ## Build the web map and serve it [WSGS=A,B DEMO=1 BASE_URL= OUT= PORT= NO_SERVE=1]
	@$(RUN) bin/map_build.py $(call option,--out,OUT) $(groups) $(call switch,--demo,DEMO) \
		$(call option,--base-url,BASE_URL) $(call option,--releases-url,RELEASES_URL) \
		$(call option,--port,PORT) $(call switch,--no-serve,NO_SERVE) $(call switch,--no-build,NO_BUILD) $(bundle)

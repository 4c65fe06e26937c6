##@ Getting started
.PHONY: demo db-url db-stop

demo.switches = DRY_RUN
demo: $(VENV) ## Model a synthetic basin in a database of its own; print a table and save a map
	@$(RUN) bin/demo_run.py $(flags)

db-url.switches = DRY_RUN
db-url: $(VENV) ## Start the embedded database and print its URL
	@$(RUN) bin/db_control.py url $(flags)

db-stop.switches = DRY_RUN
db-stop: $(VENV) ## Stop the embedded database; its data stays
	@$(RUN) bin/db_control.py stop $(flags)

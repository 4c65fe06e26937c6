##@ Getting started
.PHONY: demo db-url db-stop

demo: $(VENV) ## Model a synthetic basin in a database of its own; print a table and save a map
	@$(RUN) bin/demo_run.py

db-url: $(VENV) ## Start the embedded database and print its URL
	@$(RUN) bin/db_control.py url

db-stop: $(VENV) ## Stop the embedded database; its data stays
	@$(RUN) bin/db_control.py stop

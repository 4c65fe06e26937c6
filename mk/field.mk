##@ Reporting on a field season
.PHONY: score report

score.options = RATES
score.switches = JSON
score.others = SRC
score: $(VENV) ## Score a crew's workbook, with no database: SRC=FILE.xlsm [JSON=1]
	@$(RUN) bin/assessments_score.py $(flags) $(call operand,SRC)

report.options = $(choices) STAGE WEIGHT_BY PHOTOS OUT REPLACE $(pricing) $(area)
report.switches = $(choice_switches) ALLOW_STALE DRY_RUN
report: $(VENV) ## Write a report for a funder: [WSGS= SPECIES= BUDGET= GOAL= PHOTOS=DIR OUT=FILE.html]
	@$(RUN) bin/report_build.py $(flags)

##@ Reporting on a field season
.PHONY: score

score.options = RATES
score.switches = JSON
score.others = SRC
score: $(VENV) ## Score a crew's workbook, with no database: SRC=FILE.xlsm [JSON=1]
	@$(RUN) bin/assessments_score.py $(flags) $(call operand,SRC)

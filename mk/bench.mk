.PHONY: bench

bench.options = SIZE CASES RUNS JOBS SRC
bench.switches = DRY_RUN
bench: $(VENV) ## Measure speed, memory and storage [SIZE=N|province CASES=A,B RUNS=3 JOBS=2 SRC=PATH]
	@$(RUN) bin/bench_run.py $(flags)

.PHONY: bench

bench: $(VENV) ## Measure speed, memory and storage: [SIZE=N|province CASES=A,B RUNS=3 JOBS=2 SRC=PATH]
	@$(RUN) bin/bench_run.py $(call option,--size,SIZE) $(call option,--cases,CASES) \
		$(call option,--runs,RUNS) $(call option,--jobs,JOBS) $(call option,--src,SRC)

##@ Any river
.PHONY: import

import.options = BARRIERS PASSABILITY SNAP ID LAYER NAME OUTLET GAP DEM ELEVATIONS AREA UPSTREAM_AREA WIDTH DISCHARGE \
	WIDTH_FORMULA PRECIPITATION REPAIRS REPLACE
import.switches = DRY_RUN
import.others = SRC
import: $(VENV) ## Make any river's lines the network: SRC=PATH [BARRIERS=FILE ID=COLUMN OUTLET=LON,LAT DEM=FILE]
	@$(RUN) bin/network_import.py $(flags) -- $(call quoted,SRC)

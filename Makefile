# What operators type. Each target is a script call or two; the targets are in mk/, by audience.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help
MAKEFLAGS += --no-print-directory
.NOTPARALLEL:

PYTHON ?= python3
VENV := .venv/.ready
RUN := .venv/bin/python

# What an operator types stays text: make must not expand a `$` in it, nor the shell split it.
$(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),\
	$(eval override $(name) := $$(value $(name)))$(eval export $(name))))
quoted = '$(subst ','\'',$(value $(1)))'
# $(call option,--wsgs,WSGS) is --wsgs='A,B', or nothing when WSGS is empty.
option = $(if $(value $(2)),$(1)=$(call quoted,$(2)))
# $(call switch,--force,FORCE) is --force, or nothing when FORCE is empty, 0, false or no.
switch = $(if $(filter-out 0 false no FALSE NO False No,$(value $(2))),$(1))
bundle = $(call option,--config,CONFIG) $(call option,--schema,SCHEMA)

AUDIENCES := start sources fetch model compare plan map export publish develop bench
include $(wildcard $(AUDIENCES:%=mk/%.mk))

.PHONY: help
help:
	@awk -F ':.*## ' '/^##@ / {print "\n" substr($$0, 5)} /^[a-z-]+:.*## / {printf "  %-17s %s\n", $$1, $$2}' \
		$(MAKEFILE_LIST)

$(VENV): requirements.txt
	@PYTHON=$(call quoted,PYTHON) mk/venv_build.sh >&2

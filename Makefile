# What operators type. Each target is a script call or two; the targets are in mk/, by audience.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help
MAKEFLAGS += --no-print-directory
.NOTPARALLEL:

PYTHON ?= python3
VENV := .venv/.ready
RUN := .venv/bin/python

include mk/variables.mk
AUDIENCES := start sources fetch rivers roads model compare plan field map export publish develop bench
include $(wildcard $(AUDIENCES:%=mk/%.mk))
$(check_variables)

.PHONY: help
help:
	@awk -F ':.*## ' '/^##@ / {print "\n" substr($$0, 5)} /^[a-z-]+:.*## / {printf "  %-17s %s\n", $$1, $$2}' \
		$(MAKEFILE_LIST)
	@echo; echo "DRY_RUN=1 makes any target that writes say what it would do, and change nothing."

$(VENV): requirements.txt
	@PYTHON=$(call quoted,PYTHON) mk/venv_build.sh >&2

# How a target's variables become its script's flags. Each target lists what it takes, and nothing else is let in:
#   rank.options = TOP          TOP=5 gives --top='5'
#   rank.switches = DRY_RUN     DRY_RUN=1 gives --dry-run
#   rank.others = AT            the recipe uses it itself
#   rank.TOP = --best           a flag that is not the variable's name

typed := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
# What an operator types stays text: make must not expand a `$` in it, nor the shell split it.
$(foreach name,$(typed),$(eval override $(name) := $$(value $(name)))$(eval export $(name)))
quoted = '$(subst ','\'',$(value $(1)))'

yes_words := 1 y Y yes Yes YES true True TRUE on On ON
no_words := 0 n N no No NO false False FALSE off Off OFF
is_on = $(filter $(yes_words),$(value $(1)))

flag = $(or $($@.$(1)),$(if $(filter WSG,$(1)),--wsgs),--$(shell printf %s $(1) | tr '[:upper:]_' '[:lower:]-'))
option = $(if $(value $(1)),$(call flag,$(1))=$(call quoted,$(1)))
switch = $(if $(call is_on,$(1)),$(call flag,$(1)))
flags = $(foreach name,$($@.options),$(call option,$(name))) $(foreach name,$($@.switches),$(call switch,$(name)))
operand = $(if $(value $(1)),-- $(call quoted,$(1)))

bundle := CONFIG SCHEMA
# `make model` takes WSG=, so the targets that take WSGS= accept that too.
groups := WSG WSGS

# Any target takes the settings, and what the programs beneath it read from the environment.
settings = $(shell sed -n 's/^\([A-Z][A-Z0-9_]*\)=.*/\1/p' .env.example) PYTHON PATH HOME TMPDIR TZ LANG LC_% XDG_% \
	AWS_% PG% PIP_% DASK_% PYTHON% PYTEST_% %_PROXY %_proxy REQUESTS_CA_BUNDLE SSL_CERT_FILE
targets = $(VENV) $(shell sed -n 's/^\([a-z-]*\):.*/\1/p' $(MAKEFILE_LIST))
goals = $(or $(MAKECMDGOALS),$(.DEFAULT_GOAL))
of_goals = $(sort $(foreach goal,$(goals),$(foreach kind,$(1),$($(goal).$(kind)))))
taken = $(call of_goals,options switches others)
is_unclear = $(filter-out $(yes_words) $(no_words),$(value $(1)))$(word 2,$(value $(1)))

define check_variables
$(if $(filter-out $(targets),$(goals)),\
	$(error Not a target: $(firstword $(subst :, ,$(filter-out $(targets),$(goals)))). `make` alone lists them. Nothing was run))
$(foreach name,$(if $(typed),$(filter-out $(taken) $(settings),$(typed))),\
	$(error `make $(goals)` does not take $(name). It takes $(or $(taken),no variables), and the settings of\
	.env.example. Nothing was run))
$(foreach name,$(call of_goals,switches),$(if $(call is_unclear,$(name)),\
	$(error $(name) must be yes or no: 1, yes or true; 0, no or false. Nothing was run)))
endef

#
# make              read the inputs that are new, changed or failed, and write the tables; -j N reads N at once
# make -s           the same, and print only failures
# make -n           print the commands without running them
# make status       list each input as done, stale, failed, pending or skipped, with the cause
# make redo-NAME    read one input again; NAME is the second column of the status
# make submit       submit the work to Slurm
# make clean        remove the files that make has written
#
# Inside an allocation, make -j LAUNCH='srun -N1 -n1' distributes the inputs over its nodes. See pop-plan(1).

# The other commands are in the same directory.
POP_PLAN := @POP_PLAN@
export LAUNCH =

MAKEFLAGS += --no-builtin-rules --no-print-directory
THIS := '$(if $(findstring /,$(MAKEFILE_LIST)),,./)$(subst ','\'',$(wordlist 1,999,$(MAKEFILE_LIST)))'
STEP := $(POP_PLAN) --makefile=$(THIS)
GOALS := $(or $(MAKECMDGOALS),all)
FILE_GOALS := $(filter-out all status redo-% submit clean goal-status,$(GOALS))

# File times do not show a failed job, a new option, or a trace that was replaced by an older one, so pop-plan lists
# the stale targets. It first expands the patterns and reads the study file again, and updates this file.
ifneq ($(filter-out status redo-% submit clean,$(GOALS)),)
STATE := $(shell $(STEP) --step=$(if $(PLANNED),list-stale,replan))
ifneq ($(.SHELLSTATUS),0)
$(error $(if $(.SHELLSTATUS),pop-plan could not plan this run,this needs GNU make 4.2 or later))
endif
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += $(filter -j%,$(STATE))
endif
endif
STALE := $(filter-out -%,$(STATE))

.PHONY: all results status submit clean again goal-status FORCE
ifneq ($(filter clean,$(GOALS)),)
.NOTPARALLEL:
endif

ifneq ($(filter --again,$(STATE))$(if $(PLANNED),,$(FILE_GOALS)),)

# This file has just changed, make was started in another directory, or goal-status has to follow the goals.
.PHONY: $(GOALS)
$(sort $(GOALS)): again ;
again:
	+@test -e $(THIS) || { echo 'pop-plan: a Makefile has to read itself, so it cannot be piped; use -o' >&2; exit 1; }
	+@this=$(THIS); $(MAKE) -C "$${this%/*}/" -f "./$${this##*/}" PLANNED=yes $(GOALS) $(if $(FILE_GOALS),goal-status)

else

all: results
ifneq ($(STALE)$(filter --summary,$(STATE))$(filter clean,$(GOALS)),)
	@$(STEP) --step=summary $(filter --since=%,$(STATE))
endif

results: $(STALE)
.PHONY: $(STALE)

status submit clean:
	@$(STEP) --step=$@

redo-%: FORCE
	@$(LAUNCH) $(STEP) --step=redo --job='$(subst ','\'',$*)'

@RULES@

results: $(RESULTS)

# A goal that combines inputs has the exit status of `all`, and the goal of one input has that of its job.
ifneq ($(filter results $(RESULTS),$(FILE_GOALS)),)
goal-status: all
else ifneq ($(filter $(STALE),$(FILE_GOALS)),)
goal-status: $(FILE_GOALS)
	@$(STEP) --step=goal-status -- $(FILE_GOALS)
endif

# pop-plan is the shell of these recipes. It takes the job's lock, writes logs/NAME.log, replaces the target only by a
# complete file, and records the outcome in .pop-plan/manifest. A failure stops no other job; `all` reports it.
$(JOB_TARGETS): private SHELL = $(RUNNER)
$(JOB_TARGETS): private .SHELLFLAGS = $(RUNNER_FLAGS) --makefile=$(THIS) --target=$@ --
.IGNORE .PRECIOUS: $(JOB_TARGETS) $(DIRECTORIES)

$(DIRECTORIES):
	/bin/mkdir -p $@

endif

# The request, from which each run plans again, and the paths of other programs. %XX stands for a byte.

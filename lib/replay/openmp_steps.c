#include "replay/openmp_steps.h"

void openmp_steps_init(struct openmp_steps *steps, struct engine *engine, const struct trace *trace, bool is_ideal)
{
	*steps = (struct openmp_steps){ engine, trace, is_ideal };
	steps->teams = memory_alloc(trace->processes.count, sizeof *steps->teams);
	steps->members = memory_alloc(trace->thread_count, sizeof *steps->members);
	for (size_t i = 0; i < trace->processes.count; i++) {
		const struct trace_process *task = &trace->processes.items[i];
		uint32_t size = 0;

		for (uint32_t thread = task->first_thread; thread < task->first_thread + task->thread_count; thread++) {
			if (trace_is_stream(trace, thread))
				continue;
			engine->threads[thread].gap_flag = size ? STEP_FREE_GAP : 0;
			engine->threads[thread].may_unblock = true;
			steps->members[thread].team_index = size++;
		}
		for (enum team_sync_kind kind = 0; kind < TEAM_SYNC_KIND_COUNT; kind++)
			steps->teams[i][kind] = group_create(size);
	}
}

static void add_sync_step(struct openmp_steps *steps, const struct trace_record *record, enum team_sync_kind kind,
                          uint16_t flags)
{
	struct group *group = &steps->teams[steps->trace->threads[record->thread].process][kind];

	engine_add_instant_step(steps->engine, record->thread, record->time_ns,
	                        group_next_sync_point(group, steps->engine, steps->members[record->thread].team_index),
	                        STEP_JOINS | flags);
}

/* When the master leaves a barrier or a join, threads outside the region are not members of its team. */
static void remove_absent_members(struct openmp_steps *steps, uint32_t master)
{
	const struct trace_process *task = trace_get_process(steps->trace, master);
	struct group *groups = steps->teams[steps->trace->threads[master].process];

	for (uint32_t thread = task->first_thread; thread < task->first_thread + task->thread_count; thread++) {
		const uint32_t member = steps->members[thread].depth ? 0 : steps->members[thread].team_index;

		for (struct group *group = groups; member && group < groups + TEAM_SYNC_KIND_COUNT; group++)
			while (group->next[member] - group->next[0] > INT32_MAX)
				engine_remove_participant(steps->engine,
				                          group_next_sync_point(group, steps->engine, member));
	}
}

static bool update_sync_stack(const struct trace *trace, struct team_member *member, const struct trace_record *record)
{
	if (record->kind != TRACE_OMP_SYNC)
		return record->kind == TRACE_OMP_BARRIER && !record->value;
	const bool is_barrier = trace_get_operation(trace, TRACE_OMP_SYNC, record->value).role == TRACE_ROLE_BARRIER;
	const bool leaves = !record->value && member->sync_stack & 1;

	member->sync_stack = record->value ? member->sync_stack << 1 | is_barrier : member->sync_stack >> 1;
	return leaves;
}

void openmp_steps_add(struct openmp_steps *steps, const struct trace_record *record)
{
	struct team_member *member = &steps->members[record->thread];
	const bool is_entry = record->value != 0, is_master = member->team_index == 0;
	const bool is_user_code = record->kind == TRACE_OMP_FUNCTION || record->kind == TRACE_OMP_TASK_BODY;

	if (engine_find_open_step(steps->engine, record->thread))
		return; /* the MPI library's own use of OpenMP is part of the call */
	if (record->kind == TRACE_OMP_FUNCTION && is_entry) {
		if (!member->depth++)
			add_sync_step(steps, record, TEAM_FORK, STEP_WAITS);
	} else if (record->kind == TRACE_OMP_FUNCTION && member->depth > 1) {
		member->depth--;
	} else if (record->kind == TRACE_OMP_FUNCTION && member->depth) {
		member->depth = 0;
		member->awaits_workers = is_master;
		if (!is_master)
			add_sync_step(steps, record, TEAM_JOIN, 0);
	} else if (update_sync_stack(steps->trace, member, record) && member->depth) {
		add_sync_step(steps, record, TEAM_BARRIER, STEP_WAITS);
		if (is_master)
			remove_absent_members(steps, record->thread);
	} else if (record->kind == TRACE_OMP_PARALLEL && !is_entry && member->awaits_workers) {
		member->awaits_workers = false;
		add_sync_step(steps, record, TEAM_JOIN, STEP_WAITS);
		remove_absent_members(steps, record->thread);
	}
	const bool in_runtime = is_entry != is_user_code;

	engine_set_copying(steps->engine, record->thread, record->time_ns,
	                   (is_master || member->depth) && !(steps->is_ideal && in_runtime));
}

void openmp_steps_free(struct openmp_steps *steps)
{
	for (size_t i = 0; i < steps->trace->processes.count; i++)
		for (enum team_sync_kind kind = 0; kind < TEAM_SYNC_KIND_COUNT; kind++)
			group_free(&steps->teams[i][kind], steps->engine);
	free(steps->teams);
	free(steps->members);
}

#include "replay/mpi_steps.h"

struct communicator {
	uint32_t *tasks; /* sorted, and counted from 1 within the application */
	struct group group;
	/* In a cut trace, until `is_aligned`: for each member, 1 + the thread that is in a collective on it, or 0. */
	uint32_t *callers;
	uint32_t caller_count;
	bool is_aligned;
};

static int compare_tasks(const void *a, const void *b)
{
	const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;

	return (first > second) - (first < second);
}

/* Adds a communicator of the distinct `tasks` from 1 to `task_limit`, and returns its index. */
static uint32_t add_communicator(struct mpi_steps *steps, uint64_t key, const uint32_t *tasks, uint32_t count,
                                 uint32_t task_limit)
{
	uint32_t *members = memory_alloc(count, sizeof *members), size = 0;

	for (uint32_t i = 0; i < count; i++)
		members[i] = tasks[i];
	qsort(members, count, sizeof *members, compare_tasks);
	for (uint32_t i = 0; i < count; i++)
		if (members[i] && members[i] <= task_limit && (!size || members[i] != members[size - 1]))
			members[size++] = members[i];
	map_put(&steps->communicator_of_id, key, (uint32_t)steps->communicators.count);
	VECTOR_PUSH(&steps->communicators, (struct communicator){ members, group_create(size) });
	return (uint32_t)steps->communicators.count - 1;
}

/* A tracer may write application 1 in the definitions of all applications. So each is also stored under application 0,
 * and copied when an application first uses an id for which it has no line. */
void mpi_steps_add_communicator(struct mpi_steps *steps, const uint32_t *numbers)
{
	const struct trace *trace = steps->trace;
	const uint32_t application = numbers[TRACE_DEFINITION_APPLICATION], id = numbers[TRACE_DEFINITION_ID];
	const bool is_known = application && application <= trace->applications.count;

	if (is_known)
		add_communicator(steps, map_make_key(application, id), numbers + TRACE_DEFINITION_RANKS,
		                 numbers[TRACE_DEFINITION_SIZE],
		                 trace->applications.items[application - 1].process_count);
	if (!is_known || trace->applications.count > 1)
		add_communicator(steps, map_make_key(0, id), numbers + TRACE_DEFINITION_RANKS,
		                 numbers[TRACE_DEFINITION_SIZE], TRACE_THREAD_LIMIT);
}

/* Sets `found`. Returns false if there is no communicator `id`, or `task` is not a member. */
static bool find_member(struct mpi_steps *steps, uint32_t task, uint64_t id, struct membership *found)
{
	const uint32_t application = steps->trace->processes.items[task].application;
	const struct trace_application *tasks = &steps->trace->applications.items[application];
	const uint32_t number = task - tasks->first_process + 1;

	if (id >= UINT32_MAX)
		return false;
	found->communicator = map_get(&steps->communicator_of_id, map_make_key(application + 1, (uint32_t)id));
	if (found->communicator == MAP_ABSENT) {
		const uint32_t line = map_get(&steps->communicator_of_id, map_make_key(0, (uint32_t)id));

		if (line == MAP_ABSENT)
			return false;
		found->communicator = add_communicator(
			steps, map_make_key(application + 1, (uint32_t)id), steps->communicators.items[line].tasks,
			steps->communicators.items[line].group.size, tasks->process_count);
	}
	const struct communicator *communicator = &steps->communicators.items[found->communicator];
	const uint32_t size = communicator->group.size;
	/* Most communicators, including MPI_COMM_WORLD, are a contiguous range of tasks. */
	const uint32_t guess = size ? number - communicator->tasks[0] : 0;
	const uint32_t *member = guess < size && communicator->tasks[guess] == number
	                                 ? &communicator->tasks[guess]
	                                 : bsearch(&number, communicator->tasks, size, sizeof number, compare_tasks);

	found->member = member ? (uint32_t)(member - communicator->tasks) : 0;
	return member != nullptr;
}

void mpi_steps_init(struct mpi_steps *steps, struct engine *engine, const struct trace *trace)
{
	*steps = (struct mpi_steps){ engine, trace };
	steps->callers = memory_alloc(trace->thread_count, sizeof *steps->callers);
	steps->worlds = memory_alloc(trace->applications.count, sizeof *steps->worlds);
}

static struct communicator *get_communicator(const struct mpi_steps *steps, uint32_t thread)
{
	return &steps->communicators.items[steps->callers[thread].membership.communicator];
}

INLINE void assign_sync_point(struct mpi_steps *steps, uint32_t thread, struct step *step)
{
	engine_assign_collective(steps->engine, step,
	                         group_next_sync_point(&get_communicator(steps, thread)->group, steps->engine,
	                                               steps->callers[thread].membership.member));
}

/* At the start of a cut trace, members may be at different collectives, so counting from 1 would mismatch them.
 * Collectives are therefore free until, at the exit of one, every member is in a call of that routine. That call is the
 * first instance. */
static void await_alignment(struct mpi_steps *steps, uint32_t thread, struct step *step)
{
	struct communicator *communicator = get_communicator(steps, thread);

	if (!communicator->callers)
		communicator->callers = memory_alloc(communicator->group.size, sizeof *communicator->callers);
	uint32_t *caller = &communicator->callers[steps->callers[thread].membership.member];

	if (*caller)
		return; /* another thread of the task is already registered */
	*caller = thread + 1;
	communicator->caller_count++;
	step->flags |= STEP_UNDECIDED;
}

static void try_alignment(struct mpi_steps *steps, uint32_t thread, struct step *step)
{
	struct communicator *communicator = get_communicator(steps, thread);
	const uint32_t size = communicator->group.size;
	bool aligned = communicator->caller_count == size;

	for (uint32_t i = 0; aligned && i < size; i++)
		aligned = engine_find_open_step(steps->engine, communicator->callers[i] - 1)->routine == step->routine;
	for (uint32_t i = 0; aligned && i < size; i++)
		assign_sync_point(steps, communicator->callers[i] - 1,
		                  engine_find_open_step(steps->engine, communicator->callers[i] - 1));
	communicator->is_aligned = aligned;
	communicator->callers[steps->callers[thread].membership.member] = 0;
	communicator->caller_count--;
	step->flags &= (uint16_t)~STEP_UNDECIDED;
}

/* Sets the caller's `membership` for its `communicator_id`. Consecutive collectives mostly share a communicator. */
static bool find_membership(struct mpi_steps *steps, uint32_t thread)
{
	struct mpi_caller *caller = &steps->callers[thread];

	if (caller->cached_definition_count && caller->cached_definition_count == steps->communicators.count &&
	    caller->cached_id == caller->communicator_id)
		return true;
	const bool is_member =
		find_member(steps, steps->trace->threads[thread].process, caller->communicator_id, &caller->membership);

	caller->cached_id = caller->communicator_id;
	caller->cached_definition_count = is_member ? steps->communicators.count : 0;
	return is_member;
}

static void apply_attributes(struct mpi_steps *steps, uint32_t thread, struct step *step)
{
	struct mpi_caller *caller = &steps->callers[thread];

	if (caller->root_ns == step->entry_ns + 1)
		step->flags |= STEP_WAITS;
	if (!caller->is_communicator_missing || caller->communicator_ns != step->entry_ns + 1 ||
	    !find_membership(steps, thread))
		return;
	caller->is_communicator_missing = false;
	steps->unknown_count--;
	if (UNLIKELY(steps->trace->routines[step->routine].role == ROUTINE_NEIGHBOR)) {
		/* The trace does not name the neighbours, so they are known only if there is one other member. */
		if (get_communicator(steps, thread)->group.size > 2)
			return;
		step->flags &= (uint16_t)~ROUTINE_UNMODELLED;
	}
	if (steps->is_cut && !get_communicator(steps, thread)->is_aligned)
		await_alignment(steps, thread, step);
	else
		assign_sync_point(steps, thread, step);
}

void mpi_steps_add_attribute(struct mpi_steps *steps, const struct trace_record *record)
{
	struct mpi_caller *caller = &steps->callers[record->thread];
	struct step *step = engine_find_open_step(steps->engine, record->thread);

	if (record->kind == TRACE_ROOT) {
		caller->root_ns = record->value ? record->time_ns + 1 : 0;
	} else {
		caller->communicator_ns = record->time_ns + 1;
		caller->communicator_id = record->value;
	}
	if (step && step->flags & STEP_COLLECTIVE)
		apply_attributes(steps, record->thread, step);
}

INLINE void close_step(struct mpi_steps *steps, uint32_t thread, struct step *step, int64_t time_ns)
{
	struct mpi_caller *caller = &steps->callers[thread];

	if (UNLIKELY(step->flags & STEP_UNDECIDED))
		try_alignment(steps, thread, step);
	if (step->entry_ns == time_ns) /* its attributes are not for the next call */
		caller->communicator_ns = caller->root_ns = 0;
	step->exit_ns = time_ns;
}

void mpi_steps_close(struct mpi_steps *steps, uint32_t thread, int64_t time_ns)
{
	struct step *step = engine_find_open_step(steps->engine, thread);

	if (step)
		close_step(steps, thread, step, time_ns);
}

/* From an application's first call on, any of its ranks may be the one that others wait for. */
static COLD void start_clock(struct mpi_steps *steps, uint32_t thread)
{
	const uint32_t number = trace_get_process(steps->trace, thread)->application;
	const struct trace_application *application = &steps->trace->applications.items[number];

	/* A deadlock that was broken without this thread may not have been one. */
	steps->engine->is_invalidated |=
		steps->engine->anomalies.forced_eager_count && !steps->engine->threads[thread].may_unblock;
	steps->engine->threads[thread].has_clock = steps->engine->threads[thread].may_unblock = true;
	if (steps->worlds[number].size)
		return;
	steps->worlds[number] = group_create(application->process_count);
	for (uint32_t i = 0; i < application->process_count; i++)
		steps->engine->threads[steps->trace->processes.items[application->first_process + i].first_thread]
			.may_unblock = true;
}

static COLD void join_world(struct mpi_steps *steps, uint32_t thread, struct step *step)
{
	const uint32_t task = steps->trace->threads[thread].process,
		       application = steps->trace->processes.items[task].application;

	step->sync_point = group_next_sync_point(&steps->worlds[application], steps->engine,
	                                         task - steps->trace->applications.items[application].first_process);
	step->flags |= STEP_JOINS | STEP_WAITS;
}

static void begin_collective(struct mpi_steps *steps, uint32_t thread, struct step *step)
{
	struct mpi_caller *caller = &steps->callers[thread];

	caller->is_communicator_missing = true;
	steps->collective_count++;
	steps->unknown_count++;
	step->flags |=
		STEP_COLLECTIVE | (steps->trace->routines[step->routine].role == ROUTINE_REDUCE ? 0 : STEP_WAITS);
	apply_attributes(steps, thread, step);
}

/* Ends the open call of the thread, if any. Returns false if `record` is a part of that call instead: old tracers show
 * the sends that a collective is made of. */
INLINE bool end_call(struct mpi_steps *steps, const struct trace_record *record)
{
	struct step *step = engine_find_open_step(steps->engine, record->thread);

	if (step && UNLIKELY(step->flags & STEP_COLLECTIVE && record->kind == TRACE_MPI_POINT_TO_POINT))
		return false;
	if (step)
		close_step(steps, record->thread, step, record->time_ns);
	return true;
}

void mpi_steps_add_call(struct mpi_steps *steps, const struct trace_record *record)
{
	const uint32_t thread = record->thread;

	/* The value is tested first, since it predicts whether a call is open and is known earlier. */
	if (!record->value) {
		end_call(steps, record);
		return;
	}
	if (!end_call(steps, record))
		return;
	const uint16_t routine = trace_get_routine_index(record->value);

	if (UNLIKELY(!steps->engine->threads[thread].has_clock))
		start_clock(steps, thread);
	struct step *step = engine_add_step(
		steps->engine, thread,
		(struct step){ record->time_ns, TRACE_OPEN_NS, 0, steps->trace->routines[routine].flags, routine });
	steps->transfer_count += (step->flags & (ROUTINE_SENDS | ROUTINE_POSTS)) != 0;
	if (record->kind == TRACE_MPI_COLLECTIVE)
		begin_collective(steps, thread, step);
	else if (UNLIKELY(steps->trace->routines[routine].role == ROUTINE_INIT))
		join_world(steps, thread, step);
}

void mpi_steps_free(struct mpi_steps *steps)
{
	for (size_t i = 0; i < steps->trace->applications.count; i++)
		group_free(&steps->worlds[i], steps->engine);
	for (size_t i = 0; i < steps->communicators.count; i++) {
		free(steps->communicators.items[i].tasks);
		free(steps->communicators.items[i].callers);
		group_free(&steps->communicators.items[i].group, steps->engine);
	}
	free(steps->communicators.items);
	map_free(&steps->communicator_of_id);
	free(steps->worlds);
	free(steps->callers);
}

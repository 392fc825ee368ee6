/* A run from beginning to end: start-up, steps until the trace is long enough, shutdown. */
#include "synth-run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static constexpr uint32_t DEFAULT_RANK_COUNT = 16;
static constexpr uint32_t MAX_THREAD_COUNT = 1 << 20;
static constexpr int PLACEHOLDER_DIGITS = 16;
static constexpr uint32_t BLOCKED_BYTES = 1 << 20;

const struct synth_model synth_models[SYNTH_KIND_COUNT] = {
	[SYNTH_COUNTERS] = { "counters", synth_add_counters_step, 1, 48, .counters = 8, .callers = 3, .mpi = true },
	[SYNTH_MESSAGES] = { "messages", synth_add_messages_step, 1, 48, .callers = 1, .mpi = true },
	[SYNTH_BLOCKED] = { "blocked", synth_add_messages_step, 1, 48, .callers = 1, .mpi = true,
	                    .blocks_last_rank = true },
	[SYNTH_HYBRID] = { "hybrid", synth_add_hybrid_step, 2, 8, .callers = 1, .mpi = true, .openmp = true },
	[SYNTH_OPENMP] = { "openmp", synth_add_openmp_step, 8, 1, .counters = 8, .openmp = true },
	[SYNTH_GPU] = { "gpu", synth_add_gpu_step, 3, 4, .counters = 2, .mpi = true, .cuda = true },
	[SYNTH_ROOFLINE] = { "roofline", synth_add_counters_step, 1, 48, .counters = 8, .mpi = true,
	                     .counts_flops = true },
};

const char *synth_get_kind_name(enum synth_kind kind)
{
	return synth_models[kind].name;
}

struct synth_shape synth_apply_defaults(const struct synth_shape *shape)
{
	const struct synth_model *model = &synth_models[shape->kind];
	struct synth_shape filled = *shape;

	if (!filled.ranks)
		filled.ranks = model->mpi ? DEFAULT_RANK_COUNT : 1;
	if (!filled.threads)
		filled.threads = model->default_thread_count;
	return filled;
}

const char *synth_validate_shape(const struct synth_shape *shape)
{
	if (shape->kind >= SYNTH_KIND_COUNT)
		return "no such kind";

	const struct synth_model *model = &synth_models[shape->kind];
	struct synth_shape filled = synth_apply_defaults(shape);

	if (model->mpi && filled.ranks < 2)
		return "this kind needs at least 2 ranks";
	if (!model->mpi && filled.ranks > 1)
		return "this kind has one rank; specify --threads instead";
	if (!model->openmp && !model->cuda && filled.threads > 1)
		return "this kind has one thread per rank";
	if (model->cuda && filled.threads < 2)
		return "this kind needs at least 2 threads per rank: the host and a stream";
	if ((uint64_t)filled.ranks * filled.threads > MAX_THREAD_COUNT)
		return "more than 1048576 threads in all";
	return nullptr;
}

/* Writes a placeholder for a time that is known only at the end, and returns its position. */
static off_t write_placeholder(FILE *prv)
{
	off_t position = ftello(prv);

	fprintf(prv, "%0*d", PLACEHOLDER_DIGITS, 0);
	return position;
}

static void fill_placeholder(struct synth_queue *queue, off_t position, uint64_t time_ns)
{
	if (queue->error)
		return;

	off_t end = ftello(queue->file);
	if (fseeko(queue->file, position, SEEK_SET) ||
	    fprintf(queue->file, "%0*" PRIu64, PLACEHOLDER_DIGITS, time_ns) < 0 || fseeko(queue->file, end, SEEK_SET))
		queue->error = errno;
}

static void create_thread(struct synth_run *run, uint32_t rank, uint32_t index, uint64_t start_ns)
{
	struct synth_thread *thread = synth_get_rank(run, rank) + index;

	thread->name_length =
		(uint32_t)snprintf(thread->name, sizeof thread->name, ":%" PRIu32 ":1:%" PRIu32 ":%" PRIu32,
	                           rank * run->shape.threads + index + 1, rank + 1, index + 1);
	if (start_ns)
		synth_add_state(run, thread, STATE_NOT_CREATED, start_ns);
	if (index == 0)
		synth_add_event(run, thread, PAIRS({ TYPE_APPLICATION, BEGIN }));
	thread->counters = run->model->cuda && index > 0 ? 0 : run->model->counters;
	synth_add_event(run, thread,
	                PAIRS({ TYPE_TRACING_MODE, DETAILED_MODE }, { thread->counters ? TYPE_COUNTER_SET : 0, 1 }));
}

static void add_startup(struct synth_run *run)
{
	for (uint32_t rank = 0; rank < run->shape.ranks; rank++) {
		struct synth_thread *first = synth_get_rank(run, rank);
		create_thread(run, rank, 0, rank ? synth_pick_duration_ns(run, 500 * US) : 0);
		synth_add_work(run, first, 4 * MS);
		for (uint32_t index = 1; index < run->shape.threads; index++)
			create_thread(run, rank, index, first->now_ns);
	}
	if (run->model->mpi)
		synth_add_mpi_init(run);
	else
		synth_add_call(run, run->threads, PAIRS({ TYPE_TRACER_SETUP, BEGIN }), STATE_OTHER,
		               run->threads->now_ns + synth_pick_duration_ns(run, 600));
}

static void add_shutdown(struct synth_run *run, struct synth_thread *thread)
{
	synth_add_gap(run, thread, 500 * US);
	if (run->model->mpi) {
		synth_add_call(run, thread, PAIRS({ TYPE_MPI_OTHER, MPI_FINALIZE }), STATE_OTHER,
		               thread->now_ns + synth_pick_duration_ns(run, 7 * US));
		synth_add_gap(run, thread, 200 * US);
	}
	synth_add_call(run, thread, PAIRS({ TYPE_FLUSH, BEGIN }), STATE_IO,
	               thread->now_ns + synth_pick_duration_ns(run, 300 * US));
	synth_add_gap(run, thread, 2 * US);
	synth_add_event(run, thread, PAIRS({ TYPE_APPLICATION, 0 }));
}

/* No thread of a rank starts anything before the rank's first thread has reached that time. */
static uint64_t get_horizon_ns(const struct synth_run *run)
{
	uint64_t earliest_ns = UINT64_MAX;

	for (uint32_t rank = 0; rank < run->active_ranks; rank++)
		if (synth_get_rank(run, rank)->now_ns < earliest_ns)
			earliest_ns = synth_get_rank(run, rank)->now_ns;
	return earliest_ns;
}

static void add_step(struct synth_run *run)
{
	run->model->step(run);
	run->steps++;
}

static void add_steps(struct synth_run *run)
{
	do {
		add_step(run);
		if (synth_queue_should_write(&run->queue))
			synth_queue_write(&run->queue, get_horizon_ns(run));
	} while (run->queue.bytes < run->shape.bytes && !run->queue.error);
}

/* The sender's state record includes its end time, so it bypasses the queue and is written at a known offset. */
static void add_steps_with_blocked_rank(struct synth_run *run)
{
	struct synth_thread *sender = synth_get_rank(run, --run->active_ranks), *receiver = run->threads;
	FILE *prv = run->queue.file;

	synth_add_gap(run, sender, 2 * US);
	struct synth_span send = { sender->now_ns, 0 };
	while (get_horizon_ns(run) <= send.begin_ns)
		add_step(run);
	synth_queue_write(&run->queue, send.begin_ns);
	fprintf(prv, "1%s:%" PRIu64 ":", sender->name, send.begin_ns);
	off_t placeholder = write_placeholder(prv);
	fprintf(prv, ":%d\n", STATE_SEND);
	synth_add_mpi_entry(run, sender, PAIRS({ TYPE_MPI_POINT_TO_POINT, MPI_SEND }), false);

	add_steps(run);

	synth_add_gap(run, receiver, 2 * US);
	send.end_ns = receiver->now_ns + synth_pick_duration_ns(run, 100 * US);
	struct synth_span receive = synth_add_call(run, receiver, PAIRS({ TYPE_MPI_POINT_TO_POINT, MPI_RECV }),
	                                           STATE_RECEIVE, send.end_ns + synth_pick_duration_ns(run, 2 * US));
	sender->now_ns = send.end_ns;
	synth_add_event(run, sender, PAIRS({ TYPE_MPI_POINT_TO_POINT, 0 }));
	synth_add_message(run, sender, send, receiver, receive, BLOCKED_BYTES, 0);
	fill_placeholder(&run->queue, placeholder, send.end_ns);
}

static void compute_totals(struct synth_run *run)
{
	struct synth_totals *totals = &run->totals;

	for (uint32_t i = 0; i < run->shape.ranks * run->shape.threads; i++) {
		const struct synth_thread *thread = &run->threads[i];
		totals->runtime_ns = synth_max(totals->runtime_ns, thread->now_ns);
		totals->useful_total_ns += thread->useful_ns;
		totals->useful_max_ns = synth_max(totals->useful_max_ns, thread->useful_ns);
	}
}

static void write_run(struct synth_run *run, FILE *prv)
{
	fputs("#Paraver (01/01/2027 at 00:00):", prv);
	off_t placeholder = write_placeholder(prv);
	synth_write_objects(run, prv);

	add_startup(run);
	if (run->model->blocks_last_rank)
		add_steps_with_blocked_rank(run);
	else
		add_steps(run);
	for (uint32_t rank = 0; rank < run->shape.ranks; rank++)
		add_shutdown(run, synth_get_rank(run, rank));
	synth_queue_write(&run->queue, UINT64_MAX);

	compute_totals(run);
	fill_placeholder(&run->queue, placeholder, run->totals.runtime_ns);
}

int synth_write_prv(const struct synth_shape *shape, FILE *prv, struct synth_totals *totals)
{
	if (synth_validate_shape(shape)) {
		errno = EINVAL;
		return -1;
	}
	if (ftello(prv) < 0)
		return -1;

	struct synth_run run = {
		.shape = synth_apply_defaults(shape),
		.model = &synth_models[shape->kind],
		.queue.file = prv,
		.random = shape->seed,
	};
	run.active_ranks = run.shape.ranks;
	run.communicator = run.model->blocks_last_rank ? WORLD + run.shape.ranks + 1 : WORLD;
	run.threads = calloc((size_t)run.shape.ranks * run.shape.threads, sizeof *run.threads);
	if (!run.threads)
		return -1;

	write_run(&run, prv);
	synth_queue_free(&run.queue);
	free(run.threads);
	*totals = run.totals;
	if (!run.queue.error && !ferror(prv))
		return 0;
	errno = run.queue.error ? run.queue.error : EIO;
	return -1;
}

/* Everything that names things: the objects of the header, the .pcf and the .row. */
#include "synth-run.h"

#include <inttypes.h>

enum group { ALWAYS, MPI, OPENMP, CUDA };

/* A list of them ends with a null text. */
struct label {
	uint32_t value;
	const char *text;
};

#define LABELS(...) ((const struct label[]){ __VA_ARGS__, { 0, nullptr } })

static const struct label states[] = {
	{ STATE_IDLE, "Idle" },
	{ STATE_RUNNING, "Running" },
	{ STATE_NOT_CREATED, "Not created" },
	{ STATE_RECEIVE, "Waiting a message" },
	{ STATE_SEND, "Blocking Send" },
	{ STATE_SYNCHRONIZATION, "Synchronization" },
	{ STATE_FORK_JOIN, "Scheduling and Fork/Join" },
	{ STATE_WAIT, "Wait/WaitAll" },
	{ STATE_ISEND, "Immediate Send" },
	{ STATE_IRECV, "Immediate Receive" },
	{ STATE_IO, "I/O" },
	{ STATE_COLLECTIVE, "Group Communication" },
	{ STATE_OTHER, "Others" },
	{ STATE_SENDRECV, "Send Receive" },
	{ STATE_MEMORY_TRANSFER, "Memory transfer" },
	{ STATE_KERNEL_LAUNCH, "Configuring accelerator" },
	{ 0, nullptr },
};

static const struct label functions[] = {
	{ 0, "End" }, { FIRST_FUNCTION, "stencil" }, { FIRST_FUNCTION + 1, "update" }, { 0, nullptr }
};

static const struct event_type {
	enum group group;
	uint32_t type;
	const char *text;
	const struct label *values;
} event_types[] = {
	{ ALWAYS, TYPE_APPLICATION, "Application", LABELS({ 0, "End" }, { BEGIN, "Begin" }) },
	{ ALWAYS, TYPE_TRACER_SETUP, "Trace initialization", LABELS({ 0, "End" }, { BEGIN, "Begin" }) },
	{ ALWAYS, TYPE_FLUSH, "Flushing Traces", LABELS({ 0, "End" }, { BEGIN, "Begin" }) },
	{ ALWAYS, TYPE_TRACING_MODE, "Tracing mode", LABELS({ DETAILED_MODE, "Detailed" }) },
	{ MPI, TYPE_MPI_POINT_TO_POINT, "MPI Point-to-point",
	  LABELS({ 0, "Outside MPI" }, { MPI_SEND, "MPI_Send" }, { MPI_RECV, "MPI_Recv" }, { MPI_ISEND, "MPI_Isend" },
	         { MPI_IRECV, "MPI_Irecv" }, { MPI_WAITALL, "MPI_Waitall" }, { MPI_SENDRECV, "MPI_Sendrecv" }) },
	{ MPI, TYPE_MPI_COLLECTIVE, "MPI Collective Comm",
	  LABELS({ 0, "Outside MPI" }, { MPI_BCAST, "MPI_Bcast" }, { MPI_ALLREDUCE, "MPI_Allreduce" }) },
	{ MPI, TYPE_MPI_OTHER, "MPI Other",
	  LABELS({ 0, "Outside MPI" }, { MPI_INIT, "MPI_Init" }, { MPI_FINALIZE, "MPI_Finalize" }) },
	{ MPI, TYPE_SENT_BYTES, "Send Size in MPI Global OP" },
	{ MPI, TYPE_RECEIVED_BYTES, "Recv Size in MPI Global OP" },
	{ MPI, TYPE_ROOT, "Root in MPI Global OP" },
	{ MPI, TYPE_COMMUNICATOR, "Communicator in MPI Global OP" },
	{ OPENMP, TYPE_OMP_PARALLEL, "Parallel (OMP)", LABELS({ 0, "close" }, { OMP_REGION, "REGION (open)" }) },
	{ OPENMP, TYPE_OMP_BARRIER, "OpenMP barrier", LABELS({ 0, "End" }, { OMP_BARRIER, "Begin" }) },
	{ OPENMP, TYPE_OMP_JOIN, "OpenMP Worksharing join", LABELS({ 0, "End" }, { OMP_JOIN, "Join (w wait)" }) },
	{ OPENMP, TYPE_OMP_LOCK, "OpenMP named-Lock",
	  LABELS({ 0, "Unlocked status" }, { OMP_LOCK, "Lock" }, { OMP_UNLOCK, "Unlock" },
	         { OMP_LOCKED, "Locked status" }) },
	{ OPENMP, TYPE_OMP_LOCK_ADDRESS, "OpenMP named-Lock address name" },
	{ OPENMP, TYPE_OMP_FUNCTION, "Executed OpenMP parallel function", functions },
	{ OPENMP, TYPE_OMP_FUNCTION_LINE, "Executed OpenMP parallel function line and file", functions },
	{ CUDA, TYPE_CUDA_CALL, "CUDA library call",
	  LABELS({ 0, "End" }, { CUDA_LAUNCH, "cudaLaunch" }, { CUDA_DEVICE_SYNCHRONIZE, "cudaDeviceSynchronize" },
	         { CUDA_MEMCPY_ASYNC, "cudaMemcpyAsync" }) },
	{ CUDA, TYPE_CUDA_TRANSFER, "CUDA memory transfer",
	  LABELS({ 0, "End" }, { CUDA_MEMCPY_ASYNC, "cudaMemcpyAsync" }) },
	{ CUDA, TYPE_CUDA_BYTES, "CUDA Dynamic memory size" },
	{ CUDA, TYPE_CUDA_KERNEL, "CUDA kernel execution", functions },
	{ CUDA, TYPE_CUDA_LAUNCHED_KERNEL, "CUDA kernel instantiation", functions },
};

static void write_labels(FILE *pcf, const char *keyword, const struct label *labels)
{
	fprintf(pcf, "%s\n", keyword);
	for (; labels->text; labels++)
		fprintf(pcf, "%" PRIu32 "    %s\n", labels->value, labels->text);
}

static void write_type(FILE *pcf, uint32_t type, const char *text)
{
	fprintf(pcf, "\nEVENT_TYPE\n0    %" PRIu32 "    %s\n", type, text);
}

void synth_write_pcf(const struct synth_shape *shape, FILE *pcf)
{
	const struct synth_model *model = &synth_models[shape->kind];
	const bool used[] = { [ALWAYS] = true, [MPI] = model->mpi, [OPENMP] = model->openmp, [CUDA] = model->cuda };

	fputs("DEFAULT_OPTIONS\n\nLEVEL               THREAD\nUNITS               NANOSEC\n\n", pcf);
	write_labels(pcf, "STATES", states);
	for (size_t i = 0; i < sizeof event_types / sizeof *event_types; i++) {
		const struct event_type *type = &event_types[i];
		if (!used[type->group])
			continue;
		write_type(pcf, type->type, type->text);
		if (type->values)
			write_labels(pcf, "VALUES", type->values);
	}
	if (model->counters)
		write_type(pcf, TYPE_COUNTER_SET, "Active hardware counter set");
	for (uint32_t i = 0; i < model->counters; i++)
		write_type(pcf, synth_counters[model->counts_flops][i].type,
		           synth_counters[model->counts_flops][i].label);
	for (uint32_t depth = 1; depth <= model->callers; depth++) {
		write_type(pcf, TYPE_CALLER + depth, "Caller");
		write_type(pcf, TYPE_CALLER_LINE + depth, "Caller line");
	}
}

static uint32_t get_node(const struct synth_shape *shape, uint32_t rank)
{
	return rank / synth_models[shape->kind].ranks_per_node + 1;
}

void synth_write_row(const struct synth_shape *shape, FILE *row)
{
	const struct synth_model *model = &synth_models[shape->kind];
	struct synth_shape filled = synth_apply_defaults(shape);
	uint32_t cpus = filled.ranks * filled.threads, nodes = get_node(shape, filled.ranks - 1);

	fprintf(row, "LEVEL CPU SIZE %" PRIu32 "\n", cpus);
	for (uint32_t cpu = 0; cpu < cpus; cpu++)
		fprintf(row, "%" PRIu32 ".node%02" PRIu32 "\n", cpu + 1, get_node(shape, cpu / filled.threads));
	fprintf(row, "\nLEVEL NODE SIZE %" PRIu32 "\n", nodes);
	for (uint32_t node = 1; node <= nodes; node++)
		fprintf(row, "node%02" PRIu32 "\n", node);
	fprintf(row, "\nLEVEL THREAD SIZE %" PRIu32 "\n", cpus);
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		uint32_t rank = cpu / filled.threads, thread = cpu % filled.threads;
		if (model->cuda && thread > 0)
			fprintf(row, "CUDA-D%" PRIu32 ".S%" PRIu32 "-node%02" PRIu32 "\n",
			        rank % model->ranks_per_node + 1, thread, get_node(shape, rank));
		else
			fprintf(row, "THREAD 1.%" PRIu32 ".%" PRIu32 "\n", rank + 1, thread + 1);
	}
}

static void write_communicator(FILE *prv, uint32_t id, uint32_t first_rank, uint32_t size)
{
	fprintf(prv, "c:1:%" PRIu32 ":%" PRIu32, id, size);
	for (uint32_t task = first_rank + 1; task <= first_rank + size; task++)
		fprintf(prv, ":%" PRIu32, task);
	fputc('\n', prv);
}

void synth_write_objects(const struct synth_run *run, FILE *prv)
{
	const struct synth_shape *shape = &run->shape;
	const struct synth_model *model = run->model;

	fprintf(prv, "_ns:%" PRIu32, get_node(shape, shape->ranks - 1));
	for (uint32_t rank = 0; rank < shape->ranks; rank += model->ranks_per_node) {
		uint32_t left = shape->ranks - rank;
		fprintf(prv, "%c%" PRIu32, rank ? ',' : '(',
		        (left < model->ranks_per_node ? left : model->ranks_per_node) * shape->threads);
	}
	fprintf(prv, "):1:%" PRIu32, shape->ranks);
	for (uint32_t rank = 0; rank < shape->ranks; rank++)
		fprintf(prv, "%c%" PRIu32 ":%" PRIu32, rank ? ',' : '(', shape->threads, get_node(shape, rank));
	fprintf(prv, "),%" PRIu32 "\n", model->mpi ? 1 + shape->ranks + model->blocks_last_rank : 0);

	if (model->mpi) {
		write_communicator(prv, WORLD, 0, shape->ranks);
		for (uint32_t rank = 0; rank < shape->ranks; rank++)
			write_communicator(prv, WORLD + 1 + rank, rank, 1);
	}
	if (model->blocks_last_rank)
		write_communicator(prv, run->communicator, 0, shape->ranks - 1);
	fprintf(prv,
	        "# Synthetic, not a measurement: prv-synth --kind %s --ranks %" PRIu32 " --threads %" PRIu32
	        " --size %" PRIu64 " --seed %" PRIu64 "\n",
	        model->name, shape->ranks, shape->threads, shape->bytes, shape->seed);
}

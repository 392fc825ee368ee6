#include "paraver/extrae.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

constexpr uint32_t MPI = 1 << RUNTIME_MPI;
constexpr uint32_t OPENMP = 1 << RUNTIME_OPENMP;
constexpr uint32_t CUDA = 1 << RUNTIME_CUDA;
constexpr uint32_t HIP = 1 << RUNTIME_HIP;
constexpr uint32_t OMP_FUNCTION_TYPE = 60000018;

/* The first row that contains a type applies. */
static const struct extrae_type_range fixed_types[] = {
	{ 1, 89, TRACE_OTHER_EVENT, EXTRAE_OVNI },
	{ 9003, 9004, TRACE_OTHER_EVENT, EXTRAE_NVTX },
	{ 8000000, 8000099, TRACE_OTHER_EVENT, EXTRAE_COMPSS },
	{ 9200001, 9200001, TRACE_OTHER_EVENT, 1 << RUNTIME_OMPSS },
	{ 30000000, 30000199, TRACE_OTHER_EVENT, EXTRAE_SAMPLING },
	{ 40000001, 40000001, TRACE_APPLICATION },
	{ 40000003, 40000003, TRACE_FLUSH },
	{ 40000004, 40000004, TRACE_POSIX_IO },
	{ 40000012, 40000012, TRACE_TRACING, EXTRAE_TRACING },
	{ 40000018, 40000018, TRACE_TRACING_MODE },
	{ 41999999, 41999999, TRACE_COUNTER_SET },
	{ 42000050, 42000050, TRACE_INSTRUCTIONS },
	{ 42000059, 42000059, TRACE_CYCLES },
	{ 50000001, 50000001, TRACE_MPI_POINT_TO_POINT, MPI | EXTRAE_MPI_TRANSFER },
	{ 50000002, 50000002, TRACE_MPI_COLLECTIVE, MPI | EXTRAE_MPI_TRANSFER },
	{ 50000003, 50000003, TRACE_MPI_OTHER, MPI },
	{ 50000004, 50000004, TRACE_MPI_ONE_SIDED, MPI },
	{ 50000005, 50000005, TRACE_MPI_IO, MPI },
	{ 50100003, 50100003, TRACE_ROOT },
	{ 50100004, 50100004, TRACE_COMMUNICATOR },
	{ 60000001, 60000001, TRACE_OMP_PARALLEL, OPENMP },
	{ 60000002, 60000002, TRACE_OMP_RUNTIME }, /* worksharing */
	{ 60000005, 60000005, TRACE_OMP_BARRIER },
	{ 60000011, 60000011, TRACE_OMP_RUNTIME }, /* getting work */
	{ OMP_FUNCTION_TYPE, OMP_FUNCTION_TYPE, TRACE_OMP_FUNCTION, OPENMP },
	{ 60000020, 60000020, TRACE_OMP_RUNTIME },
	{ 60000022, 60000022, TRACE_OMP_RUNTIME }, /* taskwait */
	{ 60000023, 60000023, TRACE_OMP_TASK_BODY },
	{ 60000024, 60000024, TRACE_OMP_RUNTIME },         /* creating a task */
	{ 60000030, 60000031, TRACE_OMP_RUNTIME },         /* setting and getting the number of threads */
	{ 60000034, 60000034, TRACE_OTHER_EVENT, OPENMP }, /* target */
	{ 61000000, 61000099, TRACE_OTHER_EVENT, 1 << RUNTIME_PTHREADS },
	{ 63000000, 63000000, TRACE_CUDA_CALL, CUDA },
	{ 63000008, 63000008, TRACE_GPU_STREAM_ID },
	{ 63000000, 63299999, TRACE_OTHER_EVENT, CUDA },
	{ 63300000, 63300000, TRACE_GPU_STREAM_ID }, /* Extrae 3 */
	{ 63500000, 63500000, TRACE_HIP_CALL, HIP },
	{ 63500008, 63500008, TRACE_GPU_STREAM_ID },
	{ 63500014, 63500014, TRACE_GPU_EVENT_ID },
	{ 63500000, 63599999, TRACE_OTHER_EVENT, HIP },
	{ 64000000, 64999999, TRACE_OTHER_EVENT, 1 << RUNTIME_OPENCL },
	{ 0, UINT32_MAX, TRACE_OTHER_EVENT },
};

/* These override the fixed numbers, and a later row overrides an earlier one of the same kind. */
static const struct {
	const char *label;
	enum trace_kind kind;
	uint32_t features;
} labelled_types[] = {
	{ EXTRAE_MPI_TIME_LABEL, TRACE_MPI_TIME, EXTRAE_MPI_TIME },
	{ "CUDA library call", TRACE_CUDA_CALL, CUDA },
	{ "Synchronized stream (on thread)", TRACE_GPU_STREAM_ID },
	{ "Stream ID destination", TRACE_GPU_STREAM_ID }, /* Extrae 5 */
	{ "cudaEvent ID", TRACE_GPU_EVENT_ID },           /* its number is a copy on a stream in Extrae 4.3.3 */
	{ "OpenMP RT Call", TRACE_OMP_PARALLEL, OPENMP },
	{ "OpenMP Outlined function", TRACE_OMP_FUNCTION, OPENMP },
	{ "OpenMP Synchronization", TRACE_OMP_SYNC },
	{ "OpenMP executed task", TRACE_OMP_TASK_BODY },
	{ "OpenMP Target", TRACE_OTHER_EVENT, OPENMP },
};

/* By value. The index of a routine in the trace is its value, so the scanner translates nothing. */
/* clang-format off */
static const char *const routine_names[] = {
	[1] = "MPI_Send", [2] = "MPI_Recv", [3] = "MPI_Isend", [4] = "MPI_Irecv", [5] = "MPI_Wait", [6] = "MPI_Waitall",
	[7] = "MPI_Bcast", [8] = "MPI_Barrier", [9] = "MPI_Reduce", [10] = "MPI_Allreduce", [11] = "MPI_Alltoall",
	[12] = "MPI_Alltoallv", [13] = "MPI_Gather", [14] = "MPI_Gatherv", [15] = "MPI_Scatter",
	[16] = "MPI_Scatterv", [17] = "MPI_Allgather", [18] = "MPI_Allgatherv", [19] = "MPI_Comm_rank",
	[20] = "MPI_Comm_size", [21] = "MPI_Comm_create", [22] = "MPI_Comm_dup", [23] = "MPI_Comm_split",
	[25] = "MPI_Comm_free", [30] = "MPI_Scan", [31] = "MPI_Init", [32] = "MPI_Finalize", [33] = "MPI_Bsend",
	[34] = "MPI_Ssend", [35] = "MPI_Rsend", [36] = "MPI_Ibsend", [37] = "MPI_Issend", [38] = "MPI_Irsend",
	[39] = "MPI_Test", [41] = "MPI_Sendrecv", [42] = "MPI_Sendrecv_replace", [43] = "MPI_Cart_create",
	[49] = "MPI_Cart_sub", [54] = "MPI_Graph_create", [59] = "MPI_Waitany", [60] = "MPI_Waitsome",
	[61] = "MPI_Probe", [62] = "MPI_Iprobe", [63] = "MPI_Win_create", [64] = "MPI_Win_free",
	[68] = "MPI_Win_fence", [69] = "MPI_Win_start", [70] = "MPI_Win_complete", [72] = "MPI_Win_wait",
	[74] = "MPI_Win_lock", [75] = "MPI_Win_unlock", [80] = "MPI_Reduce_scatter", [96] = "MPI_Intercomm_create",
	[97] = "MPI_Intercomm_merge", [114] = "MPI_Buffer_detach", [123] = "MPI_Start", [124] = "MPI_Startall",
	[125] = "MPI_Testall", [126] = "MPI_Testany", [128] = "MPI_Testsome", [141] = "MPI_File_open",
	[142] = "MPI_File_close", [151] = "MPI_Comm_spawn", [152] = "MPI_Comm_spawn_multiple",
	[154] = "MPI_Ireduce", [155] = "MPI_Iallreduce", [156] = "MPI_Ibarrier", [157] = "MPI_Ibcast",
	[158] = "MPI_Ialltoall", [159] = "MPI_Ialltoallv", [160] = "MPI_Iallgather", [161] = "MPI_Iallgatherv",
	[162] = "MPI_Igather", [163] = "MPI_Igatherv", [164] = "MPI_Iscatter", [165] = "MPI_Iscatterv",
	[166] = "MPI_Ireduce_scatter", [167] = "MPI_Iscan", [168] = "MPI_Reduce_scatter_block",
	[169] = "MPI_Ireduce_scatter_block", [170] = "MPI_Alltoallw", [171] = "MPI_Ialltoallw",
	[173] = "MPI_Dist_graph_create", [174] = "MPI_Neighbor_allgather", [175] = "MPI_Ineighbor_allgather",
	[176] = "MPI_Neighbor_allgatherv", [177] = "MPI_Ineighbor_allgatherv", [178] = "MPI_Neighbor_alltoall",
	[179] = "MPI_Ineighbor_alltoall", [180] = "MPI_Neighbor_alltoallv", [181] = "MPI_Ineighbor_alltoallv",
	[182] = "MPI_Neighbor_alltoallw", [183] = "MPI_Ineighbor_alltoallw", [186] = "MPI_Win_flush",
	[187] = "MPI_Win_flush_all", [188] = "MPI_Win_flush_local", [189] = "MPI_Win_flush_local_all",
	[190] = "MPI_Mprobe", [192] = "MPI_Mrecv", [193] = "MPI_Imrecv", [194] = "MPI_Comm_split_type",
	[211] = "MPI_Comm_dup_with_info", [212] = "MPI_Dist_graph_create_adjacent",
	[213] = "MPI_Comm_create_group", [214] = "MPI_Exscan", [215] = "MPI_Iexscan",
};
/* clang-format on */

#define POSIX TRACE_KIND(TRACE_POSIX_IO)
#define MPI_IO TRACE_KIND(TRACE_MPI_IO)
#define GPU TRACE_KINDS(TRACE_CUDA_CALL, TRACE_HIP_CALL)

/* The GPU values are those of Extrae 5. Those above 34 differ in Extrae 4. */
static const struct {
	trace_kinds kinds;
	uint8_t first_value, last_value;
	enum trace_role role;
} roles_by_value[] = {
	{ POSIX, 1, 1, TRACE_ROLE_READ },
	{ POSIX, 2, 2, TRACE_ROLE_WRITE },
	{ POSIX, 3, 3, TRACE_ROLE_READ },
	{ POSIX, 4, 4, TRACE_ROLE_WRITE },
	{ POSIX, 5, 5, TRACE_ROLE_READ },
	{ POSIX, 6, 6, TRACE_ROLE_WRITE },
	{ POSIX, 7, 7, TRACE_ROLE_READ },
	{ POSIX, 8, 8, TRACE_ROLE_WRITE },
	{ POSIX, 9, 9, TRACE_ROLE_READ },
	{ POSIX, 10, 10, TRACE_ROLE_WRITE },
	{ POSIX, 11, 12, TRACE_ROLE_OPEN },
	{ POSIX, 13, 13, TRACE_ROLE_CONTROL },
	{ POSIX, 14, 15, TRACE_ROLE_CLOSE },
	{ POSIX, 16, 17, TRACE_ROLE_SEEK },
	{ MPI_IO, 141, 141, TRACE_ROLE_OPEN },
	{ MPI_IO, 142, 142, TRACE_ROLE_CLOSE },
	{ MPI_IO, 143, 144, TRACE_ROLE_READ },
	{ MPI_IO, 145, 146, TRACE_ROLE_WRITE },
	{ MPI_IO, 147, 148, TRACE_ROLE_READ },
	{ MPI_IO, 149, 150, TRACE_ROLE_WRITE },
	{ MPI_IO, 195, 196, TRACE_ROLE_WRITE },
	{ MPI_IO, 197, 198, TRACE_ROLE_READ },
	{ MPI_IO, 199, 200, TRACE_ROLE_WRITE },
	{ MPI_IO, 201, 206, TRACE_ROLE_READ },
	{ MPI_IO, 207, 210, TRACE_ROLE_WRITE },
	{ TRACE_KIND(TRACE_OMP_SYNC), 26, 27, TRACE_ROLE_BARRIER }, /* explicit, and at the end of a loop */
	{ GPU, 1, 1, TRACE_ROLE_LAUNCH },
	{ GPU, 3, 3, TRACE_ROLE_COPY },
	{ GPU, 4, 4, TRACE_ROLE_DEVICE_SYNC },
	{ GPU, 5, 5, TRACE_ROLE_STREAM_SYNC },
	{ GPU, 6, 6, TRACE_ROLE_GPU_OVERHEAD }, /* StreamCreate */
	{ GPU, 7, 7, TRACE_ROLE_ASYNC_COPY },
	{ GPU, 8, 9, TRACE_ROLE_IMPLICIT_SYNC },   /* DeviceReset, ThreadExit */
	{ GPU, 13, 13, TRACE_ROLE_IMPLICIT_SYNC }, /* Free */
	{ GPU, 15, 15, TRACE_ROLE_IMPLICIT_SYNC }, /* FreeArray */
	{ GPU, 17, 17, TRACE_ROLE_IMPLICIT_SYNC }, /* FreeHost */
	{ GPU, 19, 26, TRACE_ROLE_COPY },          /* the 2D, array and symbol forms */
	{ GPU, 27, 33, TRACE_ROLE_ASYNC_COPY },    /* likewise */
	{ GPU, 34, 34, TRACE_ROLE_COPY },          /* Memset */
	{ GPU, 35, 35, TRACE_ROLE_GPU_OVERHEAD },  /* MemsetAsync, for which Extrae writes no state on the stream */
	{ GPU, 36, 36, TRACE_ROLE_EVENT_RECORD },
	{ GPU, 37, 37, TRACE_ROLE_EVENT_SYNC },
	{ GPU, 38, 38, TRACE_ROLE_STREAM_WAIT },
};

/* A label that is the name of a CUDA or HIP function overrides the value. The first pattern that matches applies. */
static const struct {
	const char *pattern;
	enum trace_role role;
} roles_by_label[] = {
	{ "*LaunchHostFunc*", TRACE_ROLE_NONE },
	{ "*Launch*", TRACE_ROLE_LAUNCH },
	{ "*Memset*Async*", TRACE_ROLE_GPU_OVERHEAD },
	{ "*Memcpy*Async*", TRACE_ROLE_ASYNC_COPY },
	{ "*Memset*", TRACE_ROLE_COPY },
	{ "*Memcpy*", TRACE_ROLE_COPY },
	{ "*StreamSynchronize*", TRACE_ROLE_STREAM_SYNC },
	{ "*EventSynchronize*", TRACE_ROLE_EVENT_SYNC },
	{ "*Synchronize*", TRACE_ROLE_DEVICE_SYNC },
	{ "*StreamCreate*", TRACE_ROLE_GPU_OVERHEAD },
	{ "*StreamWaitEvent*", TRACE_ROLE_STREAM_WAIT },
	{ "*EventRecord*", TRACE_ROLE_EVENT_RECORD },
	{ "*FreeAsync*", TRACE_ROLE_NONE },
	{ "*Free*", TRACE_ROLE_IMPLICIT_SYNC },
	{ "*DeviceReset*", TRACE_ROLE_IMPLICIT_SYNC },
	{ "*ThreadExit*", TRACE_ROLE_IMPLICIT_SYNC },
};

void extrae_add_labelled_type(struct extrae_labelled_types *types, uint32_t type, enum trace_kind kind,
                              uint32_t features)
{
	uint32_t index = 0;

	while (index < types->count && types->items[index].kind != kind)
		index++;
	types->items[index] = (struct extrae_type_range){ type, type, kind, features };
	types->count += index == types->count;
}

struct extrae_labelled_types extrae_find_labelled_types(const struct trace_labels *labels)
{
	struct extrae_labelled_types types = {};

	for (size_t i = 0; i < COUNT_OF(labelled_types); i++) {
		const struct trace_channel *channel = trace_find_named_channel(labels, labelled_types[i].label);

		if (channel)
			extrae_add_labelled_type(&types, channel->id, labelled_types[i].kind,
			                         labelled_types[i].features);
	}
	return types;
}

struct extrae_type_range extrae_classify_type(const struct extrae_labelled_types *types, uint32_t type)
{
	const struct extrae_type_range *range = fixed_types;

	for (uint32_t i = 0; i < types->count; i++)
		if (types->items[i].first == type)
			return types->items[i];
	while (type < range->first || type > range->last)
		range++;
	return *range;
}

static enum trace_role find_gpu_role(const char *function)
{
	for (size_t i = 0; i < COUNT_OF(roles_by_label); i++)
		if (fnmatch(roles_by_label[i].pattern, function, 0) == 0)
			return roles_by_label[i].role;
	return TRACE_ROLE_NONE;
}

/* Other tracers, and other versions of Extrae, have values that routine_names lacks. The bounds of the MPI phase keep
 * their fixed values, because the scanner tests for those. */
static void define_labelled_routine(struct trace *trace, const struct trace_symbol *symbol)
{
	const struct mpi_routine routine = trace_describe_routine(symbol->label);

	if (symbol->value && symbol->value < TRACE_UNKNOWN_ROUTINE && !trace->routines[symbol->value].name &&
	    routine.role != ROUTINE_INIT && routine.role != ROUTINE_FINALIZE)
		trace->routines[symbol->value] = routine;
}

static void define_labelled_operations(struct trace *trace, enum trace_kind kind, uint32_t group)
{
	for (size_t i = 0; i < trace->labels.symbols.count; i++) {
		const struct trace_symbol *symbol = &trace->labels.symbols.items[i];

		if (symbol->group != group || symbol->value > UINT32_MAX)
			continue;
		struct trace_operation *operation = trace_define_operation(trace, kind, (uint32_t)symbol->value);

		operation->label = symbol->label;
		if (TRACE_KIND(kind) & GPU &&
		    (text_starts_with(symbol->label, "cu") || text_starts_with(symbol->label, "hip")))
			operation->role = find_gpu_role(symbol->label);
		if (!(TRACE_KIND(kind) & GPU))
			define_labelled_routine(trace, symbol);
	}
}

static void list_openmp_functions(struct trace *trace)
{
	const struct trace_channel *channel = trace_find_channel(&trace->labels, OMP_FUNCTION_TYPE);

	for (size_t i = 0; channel && i < trace->labels.symbols.count; i++) {
		const struct trace_symbol *symbol = &trace->labels.symbols.items[i];

		/* Extrae has three labels for an address that it could not resolve. */
		if (symbol->group == channel->group && symbol->value && strcmp(symbol->label, "Unresolved") != 0 &&
		    strcmp(symbol->label, "_NOT_Found") != 0 && strcmp(symbol->label, "??") != 0)
			string_list_add(&trace->openmp_functions, "%s", symbol->label);
	}
}

void extrae_define_operations(struct trace *trace, const struct extrae_labelled_types *types)
{
	for (size_t value = 0; value < COUNT_OF(routine_names); value++)
		if (routine_names[value])
			trace->routines[value] = trace_describe_routine(routine_names[value]);
	for (size_t i = 0; i < COUNT_OF(roles_by_value); i++)
		for (trace_kinds kinds = roles_by_value[i].kinds; kinds; kinds &= kinds - 1)
			for (uint32_t value = roles_by_value[i].first_value; value <= roles_by_value[i].last_value;
			     value++)
				trace_define_operation(trace, (enum trace_kind)__builtin_ctzll(kinds), value)->role =
					roles_by_value[i].role;
	for (size_t i = 0; i < trace->labels.channels.count; i++) {
		const struct trace_channel *channel = &trace->labels.channels.items[i];
		const enum trace_kind kind = extrae_classify_type(types, channel->id).kind;

		if (TRACE_KIND(kind) & (GPU | TRACE_KINDS(TRACE_MPI_POINT_TO_POINT, TRACE_MPI_IO)))
			define_labelled_operations(trace, kind, channel->group);
	}
	list_openmp_functions(trace);
}

struct mode extrae_detect_mode(uint32_t declared_features, uint32_t recorded_features, bool is_burst)
{
	/* A cut that removes the start of a trace also removes the record that names the mode. */
	const bool has_only_statistics =
		(recorded_features & (EXTRAE_MPI_TIME | EXTRAE_MPI_TRANSFER)) == EXTRAE_MPI_TIME;
	struct mode mode = { is_burst || has_only_statistics ? MODE_BURST : MODE_DETAILED,
		             (declared_features & EXTRAE_RUNTIMES ? declared_features : recorded_features) &
		                     EXTRAE_RUNTIMES };

	if (mode_has(mode, RUNTIME_PTHREADS))
		mode.runtimes &= ~OPENMP;
	if (has_only_statistics)
		mode.runtimes |= MPI;
	if (!mode.runtimes && !is_burst && (declared_features | recorded_features) & EXTRAE_SAMPLING)
		mode.base = MODE_SAMPLING;
	return mode;
}

/* Events that describe one instant: no later event marks the end of what their value names. */
static const struct {
	uint32_t first, last;
	const char *label_pattern; /* a type with another label is the user's own */
	const char *meaning;
} instant_types[] = {
	{ 70000000, 70000100, "*caller*", "the caller at the entry of a call" },
	{ 80000000, 80000100, "*caller*", "the caller at the entry of a call" },
	{ 50100001, 50100004, "*MPI*", "an argument of a collective" },
	{ 42000000, 42000999, "*PAPI*", "the value of a hardware counter" },
};

int extrae_check_region_type(const struct trace *trace, uint32_t type, struct error *error)
{
	const struct trace_channel *channel = trace_find_channel(&trace->labels, type);

	for (size_t i = 0; i < COUNT_OF(instant_types); i++)
		if (type >= instant_types[i].first && type <= instant_types[i].last &&
		    (!channel || fnmatch(instant_types[i].label_pattern, channel->name, FNM_CASEFOLD) == 0))
			return FAIL(error,
			            "event type %u names %s and has no exit event, so it delimits no region; use "
			            "--region-type 50000001 (point-to-point) or 50000002 (collective) for the time in "
			            "MPI calls, or 60000019 for user functions",
			            type, instant_types[i].meaning);
	return 0;
}

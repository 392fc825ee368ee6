/* The quantities under "raw_data". rawdata(5) defines each. */
#pragma once

#include "base/common.h"

enum raw_unit {
	RAW_TIME,  /* microseconds */
	RAW_COUNT, /* an integer */
	RAW_RATIO,
};

/* Name in C, name in JSON, unit. */
#define RAW_KEYS(KEY)                                                                                                  \
	KEY(RUNTIME, "runtime", RAW_TIME)                                                                              \
	KEY(USEFUL_TOT, "useful_tot", RAW_TIME)                                                                        \
	KEY(USEFUL_AVG, "useful_avg", RAW_TIME)                                                                        \
	KEY(USEFUL_MAX, "useful_max", RAW_TIME)                                                                        \
	KEY(USEFUL_INS, "useful_ins", RAW_COUNT)                                                                       \
	KEY(USEFUL_CYC, "useful_cyc", RAW_COUNT)                                                                       \
	KEY(PROCS_INS, "procs_ins", RAW_COUNT)                                                                         \
	KEY(USEFUL_NOT_0_TOT, "useful_not_0_tot", RAW_TIME)                                                            \
	KEY(USEFUL_NOT_0_AVG, "useful_not_0_avg", RAW_TIME)                                                            \
	KEY(USEFUL_NOT_0_MAX, "useful_not_0_max", RAW_TIME)                                                            \
	KEY(FREQUENCY, "frequency", RAW_RATIO)                                                                         \
	KEY(COUNT_HOST_THREADS, "count_host_threads", RAW_COUNT)                                                       \
	KEY(COUNT_UNUSED_THREADS, "count_unused_threads", RAW_COUNT)                                                   \
	KEY(COUNT_USED_TASKS, "count_used_tasks", RAW_COUNT)                                                           \
	KEY(USED_THREADS_PER_TASK, "used_threads_per_task", RAW_COUNT)                                                 \
	KEY(OUTSIDEMPI_TOT, "outsidempi_tot", RAW_TIME)                                                                \
	KEY(OUTSIDEMPI_TOT_DIFF, "outsidempi_tot_diff", RAW_TIME)                                                      \
	KEY(OUTSIDEMPI_AVG, "outsidempi_avg", RAW_TIME)                                                                \
	KEY(OUTSIDEMPI_MAX, "outsidempi_max", RAW_TIME)                                                                \
	KEY(MPICOMM_TOT, "mpicomm_tot", RAW_TIME)                                                                      \
	KEY(OUTSIDE_INIT_FINALIZE_SHARE, "outside_init_finalize_share", RAW_RATIO)                                     \
	KEY(RUNTIME_DIM, "runtime_dim", RAW_TIME)                                                                      \
	KEY(USEFUL_DIM, "useful_dim", RAW_TIME)                                                                        \
	KEY(OUTSIDEMPI_DIM, "outsidempi_dim", RAW_TIME)                                                                \
	KEY(HYBRID_RUNTIME_DIM, "hybrid_runtime_dim", RAW_TIME)                                                        \
	KEY(HYBRID_USEFUL_DIM, "hybrid_useful_dim", RAW_TIME)                                                          \
	KEY(HYBRID_OUTSIDEMPI_DIM, "hybrid_outsidempi_dim", RAW_TIME)                                                  \
	KEY(FLUSHING_TOT, "flushing_tot", RAW_TIME)                                                                    \
	KEY(FLUSHING_AVG, "flushing_avg", RAW_TIME)                                                                    \
	KEY(FLUSHING_MAX, "flushing_max", RAW_TIME)                                                                    \
	KEY(FLUSHING_INS, "flushing_ins", RAW_COUNT)                                                                   \
	KEY(FLUSHING_CYC, "flushing_cyc", RAW_COUNT)                                                                   \
	KEY(IO_TOT, "io_tot", RAW_TIME)                                                                                \
	KEY(IO_AVG, "io_avg", RAW_TIME)                                                                                \
	KEY(IO_MAX, "io_max", RAW_TIME)                                                                                \
	KEY(IO_STD, "io_std", RAW_TIME)                                                                                \
	KEY(IO_INS, "io_ins", RAW_COUNT)                                                                               \
	KEY(IO_CYC, "io_cyc", RAW_COUNT)                                                                               \
	KEY(MPIIO_TOT, "mpiio_tot", RAW_TIME)                                                                          \
	KEY(MPIIO_AVG, "mpiio_avg", RAW_TIME)                                                                          \
	KEY(MPIIO_MAX, "mpiio_max", RAW_TIME)                                                                          \
	KEY(MPIIO_STD, "mpiio_std", RAW_TIME)                                                                          \
	KEY(MPIIO_INS, "mpiio_ins", RAW_COUNT)                                                                         \
	KEY(MPIIO_CYC, "mpiio_cyc", RAW_COUNT)                                                                         \
	KEY(IO_STATE_TOT, "io_state_tot", RAW_TIME)                                                                    \
	KEY(IO_STATE_AVG, "io_state_avg", RAW_TIME)                                                                    \
	KEY(IO_STATE_MAX, "io_state_max", RAW_TIME)                                                                    \
	KEY(IO_DATA_ACCESS, "io_data_access", RAW_TIME)                                                                \
	KEY(IO_FILE_MANAGEMENT, "io_file_management", RAW_TIME)                                                        \
	KEY(IO_CRITICAL_PATH, "io_critical_path", RAW_TIME)                                                            \
	KEY(USEFUL_PLUS_IO_AVG, "useful_plus_io_avg", RAW_TIME)                                                        \
	KEY(USEFUL_PLUS_IO_MAX, "useful_plus_io_max", RAW_TIME)                                                        \
	KEY(BURST_USEFUL_TOT, "burst_useful_tot", RAW_TIME)                                                            \
	KEY(BURST_USEFUL_AVG, "burst_useful_avg", RAW_TIME)                                                            \
	KEY(BURST_USEFUL_MAX, "burst_useful_max", RAW_TIME)                                                            \
	KEY(TIME_NO_OMP, "time_no_omp", RAW_TIME)                                                                      \
	KEY(TIME_OMP_SERIAL, "time_omp_serial", RAW_TIME)                                                              \
	KEY(TIME_OMP_IMBALANCE, "time_omp_imbalance", RAW_TIME)                                                        \
	KEY(TIME_OMP_SCHEDULE, "time_omp_schedule", RAW_TIME)                                                          \
	KEY(TIME_OMP_OVERLAP, "time_omp_overlap", RAW_TIME)                                                            \
	KEY(USEFUL_HOST, "useful_host", RAW_TIME)                                                                      \
	KEY(USEFUL_HOST_MAX, "useful_host_max", RAW_TIME)                                                              \
	KEY(USEFUL_DEVICE, "useful_device", RAW_TIME)                                                                  \
	KEY(USEFUL_DEVICE_MAX, "useful_device_max", RAW_TIME)                                                          \
	KEY(USEFUL_MEMTRANSF_DEVICE, "useful_memtransf_device", RAW_TIME)                                              \
	KEY(USEFUL_MEMTRANSF_DEVICE_MAX, "useful_memtransf_device_max", RAW_TIME)                                      \
	KEY(COUNT_DEVICES, "count_devices", RAW_COUNT)                                                                 \
	KEY(COUNT_GPU_STREAMS, "count_gpu_streams", RAW_COUNT)                                                         \
	KEY(GPU_STREAMS_PER_RANK, "gpu_streams_per_rank", RAW_COUNT)

enum raw_key : uint8_t {
#define AS_ENUM(id, name, unit) RAW_##id,
	RAW_KEYS(AS_ENUM)
#undef AS_ENUM
		RAW_KEY_COUNT
};

struct raw_key_spec {
	const char *name;
	enum raw_unit unit;
};

extern const struct raw_key_spec raw_keys[RAW_KEY_COUNT];

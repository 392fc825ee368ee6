/* Detects instruction and cycle counts that no CPU can produce, whichever reader wrote them. */
#pragma once

#include "rawdata/run.h"

/* The widest cores retire 16 instructions in a cycle, and none has been clocked at 10 GHz. */
constexpr int32_t MAX_IPC = 16;
constexpr int32_t MAX_CYCLES_PER_US = 10000;

/* Checks the totals of `run` and, unless it is a part, each of its threads and its MPI phase. Sets
 * `run->counter_fault`, unless that is set already, and sets the quantities that the fault invalidates to NAN. */
void counter_limits_apply(struct run *run);

/* A new sentence with the impossible value, its limit and the metrics that are not available. */
[[nodiscard]] char *counter_limits_describe(const struct counter_fault *fault);

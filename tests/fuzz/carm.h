/* The code that the roofline fuzzers share: all steps of the three commands except running gnuplot. */
#pragma once

#include "carm/stream.h"

/* Writes the timelines and the plot of a burst stream under `roof`, or a default roof for nullptr. `variant` selects
 * the options. */
void fuzz_carm_stream(const char *path, const struct carm_roof *roof, size_t variant);

/* The same for the points of a trace, whose window is the file `csv`, or for nullptr its event 1000. Aborts if
 * what was printed cannot be read. */
void fuzz_carm_trace(const char *path, const char *csv, const struct carm_roof *roof, size_t variant);

/* Writes the .pcf of `fuzz_write_file("a.prv", ...)`, which names the counters 1 to 6. */
void fuzz_carm_write_pcf(void);

/* Writes a small trace of three threads with that .pcf, and returns its path. */
const char *fuzz_carm_write_trace(void);

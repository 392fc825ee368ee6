/* --frequency, for the readers whose input may count cycles or ticks without a clock rate. */
#pragma once

#include "syntax/options.h"

#define FREQUENCY_OPTION_NAME "--frequency"
#define FREQUENCY_OPTION                                                                                               \
	{ FREQUENCY_OPTION_NAME, nullptr, OPTION_TEXT, "RATE",                                                         \
	  "such as 2.6GHz: turns a profile's cycles or ticks into seconds" }

/* A table of that one row. */
extern const struct option_spec frequency_options[];

/* Fails if the value of the option, in whichever table it is declared, is no clock rate. */
[[nodiscard]] int frequency_check(const struct options *options, struct error *error);

/* The last rate given, or NAN. */
double frequency_get_hertz(const struct options *options);

/* A second analysis, from MPI_Init to MPI_Finalize, for a series that start-up and shutdown distort. */
#pragma once

#include "metrics/analysis.h"

#define STARTUP_PHASE_NAME "from MPI_Init to MPI_Finalize"

/* A metric is distorted if it differs by this many percentage points between the whole run and the MPI phase. */
constexpr double STARTUP_DISTORTION_POINTS = 5;

/* Sets `analysis->mpi_phase` if start-up distorts the table. Needs the cells and the subject of `analysis`. */
void startup_analyze_mpi_phase(struct analysis *analysis, const struct settings *settings);

/* The column to name as distorted: the subject, unless its start-up is short. `analysis->mpi_phase` must be set. */
const struct column *startup_get_distorted_column(const struct analysis *analysis);

/* The time of `column` outside the MPI phase, or NAN. */
double startup_get_time(const struct column *column);

/* Whether `note`, of `analysis->mpi_phase`, has information that the notes of `analysis` lack. */
bool startup_is_new_note(const struct analysis *analysis, const struct note *note);

/* What the fuzzers of HPCToolkit's formats share. */
#pragma once

/* Converts the database in the fuzzer's directory to rawdata, and prints every view of it. */
void fuzz_database(void);

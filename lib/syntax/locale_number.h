/* Numbers and units as reports and spreadsheets print them, in any locale. */
#pragma once

#include "base/common.h"

enum decimal_mark { MARK_POINT, MARK_COMMA, MARK_COUNT };

/* A long double holds a 64-bit timestamp exactly. */
struct locale_number {
	long double value[MARK_COUNT]; /* in a file with that decimal mark; "1,024" is 1024 or 1.024 */
	bool proves[MARK_COUNT];       /* only a file with that mark would write it so */
};

/* False if `text` is no number. In a number that `is_integer`, a mark before three digits separates thousands. */
[[nodiscard]] bool locale_number_parse(const char *text, size_t length, bool is_integer, struct locale_number *number);

enum dimension { DIMENSION_NONE, DIMENSION_TIME, DIMENSION_SIZE };

struct unit {
	enum dimension dimension; /* DIMENSION_NONE for any other word */
	long double size;         /* in nanoseconds or bytes */
};

struct unit locale_number_parse_unit(const char *word, size_t length);

/* The expressions in rule files. A missing value is NAN and propagates. See prvtools-rules(5). */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/string_list.h"

enum operation : uint8_t {
	OPERATION_NUMBER,
	OPERATION_NAME,
	OPERATION_OR,
	OPERATION_IF,
	OPERATION_LESS,
	OPERATION_GREATER,
	OPERATION_EQUAL,
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_MULTIPLY,
	OPERATION_DIVIDE,
	OPERATION_ROUND,
};

struct term {
	enum operation operation;
	size_t left, right;
	long double number;
	/* A name is written `name`, `name[selector]` or `function(name)`. */
	const char *name, *selector, *function;
	/* Resolved by the caller of expression_parse(): the index of a parameter, a field or a figure. */
	bool is_parameter;
	size_t target;
};

/* All zero is an expression without a value. */
struct expression {
	VECTOR(struct term) terms;  /* the last is the root */
	struct string_list strings; /* owns those of `terms` */
};

/* The first member of a struct that holds the values of names. */
struct expression_scope {
	long double (*evaluate_name)(struct expression_scope *scope, const struct term *name);
};

/* The error has no location. Free `expression` even if this fails. */
[[nodiscard]] int expression_parse(struct expression *expression, const char *text, struct error *error);

/* Returns NAN if the result is not finite, as after a division by zero. */
long double expression_evaluate(const struct expression *expression, struct expression_scope *scope);

/* The length of the name that `text` starts with. */
size_t expression_scan_name(const char *text);

void expression_free(struct expression *expression);

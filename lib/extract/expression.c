#include "extract/expression.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static constexpr int TERM_LIMIT = 200;
static constexpr uint32_t UNARY_PRECEDENCE = 5;

static const struct {
	const char *token;
	enum operation operation;
	uint32_t precedence;
} operators[] = {
	{ "or", OPERATION_OR, 0 },      { "if", OPERATION_IF, 1 },      { "<", OPERATION_LESS, 2 },
	{ ">", OPERATION_GREATER, 2 },  { "=", OPERATION_EQUAL, 2 },    { "+", OPERATION_ADD, 3 },
	{ "-", OPERATION_SUBTRACT, 3 }, { "*", OPERATION_MULTIPLY, 4 }, { "/", OPERATION_DIVIDE, 4 },
};

struct parser {
	struct expression *expression;
	const char *at;
	size_t operand_count;
	struct error *error;
};

static int parse_expression(struct parser *parser, uint32_t precedence);

size_t expression_scan_name(const char *text)
{
	size_t length = 0;

	while (isalpha((unsigned char)text[length]) || text[length] == '_' || text[length] == '%' ||
	       (length && isdigit((unsigned char)text[length])))
		length++;
	return length;
}

static bool consume_token(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " \t\n");
	if (!text_starts_with(parser->at, token) || expression_scan_name(parser->at) > strlen(token))
		return false;
	parser->at += strlen(token);
	return true;
}

static int fail_expected(const struct parser *parser, const char *what)
{
	if (*parser->at)
		return FAIL(parser->error, "expected %s before '%.20s'", what, parser->at);
	return FAIL(parser->error, "expected %s at the end", what);
}

static const char *consume_name(struct parser *parser)
{
	const size_t length = expression_scan_name(parser->at += strspn(parser->at, " "));

	parser->at += length;
	return string_list_add(&parser->expression->strings, "%.*s", (int)length, parser->at - length);
}

static size_t get_last_index(const struct parser *parser)
{
	return parser->expression->terms.count - 1;
}

static int parse_parenthesized(struct parser *parser)
{
	return parse_expression(parser, 0) < 0 ? -1 : consume_token(parser, ")") ? 0 : fail_expected(parser, "')'");
}

static int parse_name(struct parser *parser)
{
	VECTOR_PUSH(&parser->expression->terms, (struct term){ OPERATION_NAME, .name = consume_name(parser) });
	struct term *term = &parser->expression->terms.items[get_last_index(parser)];

	if (consume_token(parser, "(")) {
		term->function = term->name;
		term->name = consume_name(parser);
		return consume_token(parser, ")") ? 0 : fail_expected(parser, "the name of a figure and ')'");
	}
	if (!consume_token(parser, "["))
		return 0;
	const char *start = parser->at;

	for (size_t depth = 1; depth; parser->at++) {
		if (!*parser->at)
			return fail_expected(parser, "']'");
		depth = depth + (*parser->at == '[') - (*parser->at == ']');
	}
	term->selector = string_list_add(&parser->expression->strings, "%.*s", (int)(parser->at - start - 1), start);
	return 0;
}

/* Parses the right operand, and combines it with the last term by `operation`. */
static int parse_right_operand(struct parser *parser, enum operation operation, uint32_t precedence)
{
	const size_t left = get_last_index(parser);

	if (parse_expression(parser, precedence) < 0)
		return -1;
	VECTOR_PUSH(&parser->expression->terms, (struct term){ operation, left, get_last_index(parser) });
	return 0;
}

static int parse_operand(struct parser *parser)
{
	char *end;

	if (++parser->operand_count > TERM_LIMIT)
		return FAIL(parser->error, "the formula has more than %d operands; split it", TERM_LIMIT);
	if (consume_token(parser, "("))
		return parse_parenthesized(parser);
	if (consume_token(parser, "round(")) {
		if (parse_parenthesized(parser) < 0)
			return -1;
		VECTOR_PUSH(&parser->expression->terms, (struct term){ OPERATION_ROUND, get_last_index(parser) });
		return 0;
	}
	if (consume_token(parser, "-")) {
		VECTOR_PUSH(&parser->expression->terms, (struct term){ OPERATION_NUMBER });
		return parse_right_operand(parser, OPERATION_SUBTRACT, UNARY_PRECEDENCE);
	}
	if (expression_scan_name(parser->at))
		return parse_name(parser);
	const long double number = strtold(parser->at, &end);

	if (end == parser->at)
		return fail_expected(parser, "a number or a name");
	parser->at = end;
	VECTOR_PUSH(&parser->expression->terms, (struct term){ OPERATION_NUMBER, .number = number });
	return 0;
}

static int parse_expression(struct parser *parser, uint32_t precedence)
{
	int result = parse_operand(parser);

	for (size_t i = 0; i < COUNT_OF(operators) && result == 0;) {
		if (operators[i].precedence >= precedence && consume_token(parser, operators[i].token)) {
			result = parse_right_operand(parser, operators[i].operation, operators[i].precedence + 1);
			i = 0;
		} else {
			i++;
		}
	}
	return result;
}

int expression_parse(struct expression *expression, const char *text, struct error *error)
{
	struct parser parser = { expression, text, .error = error };

	*expression = (struct expression){};
	return parse_expression(&parser, 0) < 0 ? -1 : *parser.at ? fail_expected(&parser, "an operator") : 0;
}

static long double evaluate_term(const struct term *terms, size_t at, struct expression_scope *scope)
{
	const struct term *term = &terms[at];

	if (term->operation == OPERATION_NUMBER)
		return term->number;
	if (term->operation == OPERATION_NAME)
		return scope->evaluate_name(scope, term);
	const long double left = evaluate_term(terms, term->left, scope);

	if (term->operation == OPERATION_ROUND)
		return roundl(left);
	if (term->operation == OPERATION_OR)
		return isnan(left) ? evaluate_term(terms, term->right, scope) : left;
	const long double right = evaluate_term(terms, term->right, scope);

	switch (term->operation) {
	case OPERATION_IF:
		return isnan(right) ? NAN : left;
	case OPERATION_LESS:
		return left < right ? 1 : NAN;
	case OPERATION_GREATER:
		return left > right ? 1 : NAN;
	case OPERATION_EQUAL:
		return left == right ? 1 : NAN;
	case OPERATION_ADD:
		return left + right;
	case OPERATION_SUBTRACT:
		return left - right;
	case OPERATION_MULTIPLY:
		return left * right;
	default:
		return right == 0 ? NAN : left / right;
	}
}

long double expression_evaluate(const struct expression *expression, struct expression_scope *scope)
{
	const size_t count = expression->terms.count;
	const long double value = count ? evaluate_term(expression->terms.items, count - 1, scope) : NAN;

	return isfinite((double)value) ? value : NAN;
}

void expression_free(struct expression *expression)
{
	string_list_free(&expression->strings);
	free(expression->terms.items);
}

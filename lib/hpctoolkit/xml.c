/* experiment.xml, versions 2.0 to 2.2: the tree, the metrics, and the values that it may list itself. */
#include "hpctoolkit/reader.h"

#include "base/string_table.h"
#include "base/text.h"
#include "io/stream.h"

#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROOT_TAG "<HPCToolkitExperiment"
constexpr size_t BLOCK_SIZE = 64 * KIB;

/* hpcprof copies names byte for byte, in whatever encoding they have, so expat cannot read the file as UTF-8. It gets
 * an encoding that maps each byte that is not ASCII text to a private-use code point, which decode_name() maps back. */
#define BYTE_ENCODING "x-bytes"
constexpr int BYTE_CODE_POINT_BASE = 0xf700;

enum { SUMS }; /* the position of the profile that is the sum of all */
enum table { MODULES, FILES, PROCEDURES, TABLE_COUNT };

/* What the <M> elements of one <Metric> hold. */
struct column {
	uint32_t metric, profile; /* positions */
	uint32_t key;
	bool is_inclusive, is_raw;
};

struct xml_reader {
	struct hpct_database *db;
	const char *path;
	XML_Parser parser;
	size_t skipped_lines, matched_length; /* of the prologue, and of ROOT_TAG */
	struct error *error;
	bool failed, in_tree;
	bool has_values; /* there are no .metric-db files */
	uint32_t open_node;
	VECTOR(const char *) names;
	struct map tables[TABLE_COUNT];   /* from an id to an index in `names` */
	struct string_table metric_names; /* numbered as the metrics of the database */
	VECTOR(struct column) columns;
	struct map column_of_id, profile_of_thread;
};

struct element {
	const char *tag;
	void (*start)(struct xml_reader *reader, const struct element *element, const char **attributes);
	enum calltree_kind kind; /* of a node */
	enum table table;        /* of a name */
};

static PRINTF_LIKE(2, 3) void fail_parse(struct xml_reader *reader, const char *format, ...)
{
	va_list arguments;

	if (reader->failed)
		return;
	va_start(arguments, format);
	AUTO_FREE char *cause = text_vformat(format, arguments);
	va_end(arguments);
	error_format(reader->error, "%s:%zu: %s", reader->path,
	             reader->skipped_lines + XML_GetCurrentLineNumber(reader->parser), cause);
	reader->failed = true;
	XML_StopParser(reader->parser, XML_FALSE);
}

static int XMLCALL define_byte_encoding(void *, const char *, XML_Encoding *encoding)
{
	*encoding = (XML_Encoding){ .map = { -1 } };
	for (int byte = 1; byte <= UINT8_MAX; byte++) {
		const bool is_ascii_text = (byte >= ' ' && byte < 0x80) || strchr("\t\n\r", byte);

		encoding->map[byte] = is_ascii_text ? byte : BYTE_CODE_POINT_BASE + byte;
	}
	return XML_STATUS_OK;
}

/* The bytes that the file has for the attribute value `text`, which expat gives in UTF-8. The caller frees them. */
static char *decode_name(const char *text)
{
	char *name = memory_alloc(strlen(text) + 1, 1), *out = name;

	/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): in valid UTF-8, two bytes follow 0xef. */
	for (const uint8_t *in = (const uint8_t *)text; *in;) {
		const int code_point = in[0] == 0xef ? 0xf000 | (in[1] & 0x3f) << 6 | (in[2] & 0x3f) : 0;
		const bool is_byte =
			code_point > BYTE_CODE_POINT_BASE && code_point <= BYTE_CODE_POINT_BASE + UINT8_MAX;

		*out++ = (char)(is_byte ? code_point - BYTE_CODE_POINT_BASE : *in);
		in += is_byte ? 3 : 1;
	}
	/* NOLINTEND(clang-analyzer-security.ArrayBound) */
	return name;
}

static const char *find_attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (attributes[0][0] == name[0] && strcmp(attributes[0], name) == 0)
			return attributes[1];
	return nullptr;
}

static const char *require_attribute(struct xml_reader *reader, const char **attributes, const char *name)
{
	const char *text = find_attribute(attributes, name);

	if (!text)
		fail_parse(reader, "the attribute %s is missing", name);
	return text ? text : "0";
}

/* For a range of lines such as "3-7", returns the first. */
static uint32_t parse_number(struct xml_reader *reader, const char *text)
{
	const char *end = text;
	uint64_t value = 0;

	for (; *end >= '0' && *end <= '9' && value < CALLTREE_NONE; end++)
		value = 10 * value + (uint64_t)(*end - '0');
	if (end > text && (!*end || *end == '-') && value < CALLTREE_NONE)
		return (uint32_t)value;
	fail_parse(reader, "\"%.40s\" is not an integer below 2^32", text);
	return 0;
}

static const char *look_up_name(struct xml_reader *reader, enum table table, const char *id, const char *default_name)
{
	static const char *const nouns[TABLE_COUNT] = { "load module", "file", "procedure" };

	if (!id)
		return default_name;
	const uint32_t position = map_get(&reader->tables[table], parse_number(reader, id));

	if (position != MAP_ABSENT)
		return reader->names.items[position];
	fail_parse(reader, "%s %.40s is not in its table", nouns[table], id);
	return default_name;
}

static void start_root(struct xml_reader *reader, const struct element *, const char **attributes)
{
	const char *version = require_attribute(reader, attributes, "version");

	if (text_starts_with(version, "4."))
		fail_parse(reader, "has the unsupported format 4.0 of 2021 and 2022; run hpcprof 2022.10 or later on "
		                   "the measurements");
	else if (!text_starts_with(version, "2."))
		fail_parse(reader, "has version %.40s, and only 2.x is supported", version);
}

static void start_header(struct xml_reader *reader, const struct element *, const char **attributes)
{
	const char *title = find_attribute(attributes, "n");

	if (title)
		reader->db->tree.title = string_list_add_owned(&reader->db->tree.strings, decode_name(title));
}

static void start_name(struct xml_reader *reader, const struct element *element, const char **attributes)
{
	map_put(&reader->tables[element->table], parse_number(reader, require_attribute(reader, attributes, "i")),
	        (uint32_t)reader->names.count);
	VECTOR_PUSH(&reader->names, string_list_add_owned(&reader->db->tree.strings,
	                                                  decode_name(require_attribute(reader, attributes, "n"))));
}

static bool strip_suffix(char *name, const char *suffix)
{
	const bool has_suffix = text_ends_with(name, suffix);

	if (has_suffix)
		name[strlen(name) - strlen(suffix)] = '\0';
	return has_suffix;
}

static uint32_t find_or_add_metric(struct xml_reader *reader, const char *name)
{
	struct hpct_database *db = reader->db;
	const uint32_t position = string_table_add(&reader->metric_names, string_view_from(name));

	if (position == db->tree.metrics.count)
		VECTOR_PUSH(&db->tree.metrics, (struct calltree_metric){ string_list_add(&db->tree.strings, "%s", name),
		                                                         CALLTREE_NONE, CALLTREE_NONE });
	return position;
}

/* Sets the key unless the metric already has one, and returns the key in effect. */
static uint32_t set_key_once(struct calltree_metric *metric, bool is_inclusive, uint32_t key)
{
	uint32_t *known = is_inclusive ? &metric->inclusive : &metric->exclusive;

	if (*known == CALLTREE_NONE)
		*known = key;
	return *known;
}

static uint32_t add_xml_profile(struct xml_reader *reader, uint32_t rank, uint32_t thread)
{
	struct hpct_database *db = reader->db;
	const uint32_t position = (uint32_t)db->tree.profiles.count;

	hpct_add_legacy_profile(db, (struct calltree_profile){ rank, thread, false, position, reader->path });
	VECTOR_PUSH(&db->xml_profiles, (struct hpct_xml_profile){});
	return position;
}

/* Removes ".[RANK,THREAD]" from `name` and returns the index of that profile, or CALLTREE_NONE without that suffix. */
static uint32_t strip_profile_suffix(struct xml_reader *reader, char *name)
{
	char *dot = strrchr(name, '.'), rank_digits[10], thread_digits[10];
	int length = 0;

	if (!dot || sscanf(dot, ".[%9[0-9],%9[0-9]]%n", rank_digits, thread_digits, &length) < 2 || !length ||
	    dot[length])
		return CALLTREE_NONE;
	const uint32_t rank = parse_number(reader, rank_digits), thread = parse_number(reader, thread_digits);
	const uint64_t key = map_make_key(rank, thread);

	*dot = '\0';
	if (map_get(&reader->profile_of_thread, key) == MAP_ABSENT)
		map_put(&reader->profile_of_thread, key, add_xml_profile(reader, rank, thread));
	return map_get(&reader->profile_of_thread, key);
}

/* Accepts "NAME:Sum (I)" and "NAME.[RANK,THREAD] (I)", both also with (E), and "NAME.[RANK,THREAD]" for raw values.
 * Other metrics, such as means, are skipped. */
static void start_metric(struct xml_reader *reader, const struct element *, const char **attributes)
{
	struct hpct_database *db = reader->db;
	const uint32_t id = parse_number(reader, require_attribute(reader, attributes, "i"));
	AUTO_FREE char *name = decode_name(require_attribute(reader, attributes, "n"));
	const bool is_exclusive = strip_suffix(name, " (E)"), is_raw = !is_exclusive && !strip_suffix(name, " (I)");
	const uint32_t profile = !is_raw && strip_suffix(name, ":Sum") ? SUMS
	                         : reader->has_values                  ? strip_profile_suffix(reader, name)
	                                                               : CALLTREE_NONE;

	if (profile == CALLTREE_NONE)
		return;
	struct column column = { find_or_add_metric(reader, name), profile, CALLTREE_NONE, !is_exclusive, is_raw };

	if (reader->has_values)
		column.key = set_key_once(&db->tree.metrics.items[column.metric], column.is_inclusive, id);
	map_put(&reader->column_of_id, id, (uint32_t)reader->columns.count);
	VECTOR_PUSH(&reader->columns, column);
}

static void start_metric_db(struct xml_reader *reader, const struct element *, const char **attributes)
{
	struct hpct_database *db = reader->db;

	if (reader->has_values)
		return;
	const uint32_t column = parse_number(reader, require_attribute(reader, attributes, "db-id"));
	AUTO_FREE char *name = decode_name(require_attribute(reader, attributes, "n"));
	const bool is_inclusive = strip_suffix(name, " (I)");

	if (column >= db->columns)
		db->columns = column + 1;
	if (is_inclusive || strip_suffix(name, " (E)")) {
		const uint32_t metric = find_or_add_metric(reader, name);

		set_key_once(&db->tree.metrics.items[metric], is_inclusive, column);
	}
}

static void start_tree(struct xml_reader *reader, const struct element *, const char **)
{
	reader->in_tree = true;
}

static void start_node(struct xml_reader *reader, const struct element *element, const char **attributes)
{
	struct hpct_database *db = reader->db;

	if (!reader->in_tree)
		return;
	const struct calltree_node *parent =
		reader->open_node == CALLTREE_NONE ? nullptr : &db->tree.nodes.items[reader->open_node];
	const char *line = find_attribute(attributes, "l");
	const bool is_frame = element->kind <= CALLTREE_INLINED;
	const struct calltree_node node = {
		.id = parse_number(reader, require_attribute(reader, attributes, "i")),
		.parent = reader->open_node,
		.line = line ? parse_number(reader, line) : 0,
		.kind = element->kind,
		.frame =
			is_frame ? look_up_name(reader, PROCEDURES, find_attribute(attributes, "n"), nullptr) : nullptr,
		.file = look_up_name(reader, FILES, find_attribute(attributes, "f"), parent ? parent->file : ""),
		.module = look_up_name(reader, MODULES, find_attribute(attributes, "lm"), parent ? parent->module : ""),
	};

	reader->open_node = (uint32_t)db->tree.nodes.count;
	if (!hpct_add_node(db, node, is_frame))
		fail_parse(reader, "a second node has the id %u", node.id);
	if (!node.id)
		fail_parse(reader, "a node has the id 0");
}

static void start_value(struct xml_reader *reader, const struct element *, const char **attributes)
{
	struct hpct_database *db = reader->db;
	const bool is_root =
		reader->open_node != CALLTREE_NONE && db->tree.nodes.items[reader->open_node].parent == CALLTREE_NONE;

	if (reader->open_node == CALLTREE_NONE || (!is_root && !reader->has_values))
		return;
	const uint32_t position =
		map_get(&reader->column_of_id, parse_number(reader, require_attribute(reader, attributes, "n")));

	if (position == MAP_ABSENT)
		return;
	const struct column *column = &reader->columns.items[position];
	const char *text = require_attribute(reader, attributes, "v");
	char *end;
	const struct hpct_xml_value item = { reader->open_node, column->key, column->is_raw, strtod(text, &end) };

	if (end == text || *end)
		fail_parse(reader, "\"%.40s\" is not a number", text);
	if (is_root && column->profile == SUMS && column->is_inclusive)
		db->tree.metrics.items[column->metric].stated_total += item.value;
	if (reader->has_values)
		VECTOR_PUSH(&db->xml_profiles.items[column->profile], item);
}

/* The most frequent first. */
static const struct element elements[] = {
	{ "M", start_value },
	{ "S", start_node, CALLTREE_LINE },
	{ "PF", start_node, CALLTREE_FUNCTION },
	{ "C", start_node, CALLTREE_CALL },
	{ "L", start_node, CALLTREE_LOOP },
	{ "Pr", start_node, CALLTREE_INLINED },
	{ "Procedure", start_name, .table = PROCEDURES },
	{ "File", start_name, .table = FILES },
	{ "LoadModule", start_name, .table = MODULES },
	{ "Metric", start_metric },
	{ "MetricDB", start_metric_db },
	{ "Header", start_header },
	{ "SecCallPathProfileData", start_tree },
	{ "HPCToolkitExperiment", start_root },
};

static const struct element *find_element(const char *tag)
{
	for (const struct element *element = elements; element < elements + COUNT_OF(elements); element++)
		if (element->tag[0] == tag[0] && strcmp(element->tag, tag) == 0)
			return element;
	return nullptr;
}

static void XMLCALL handle_start_tag(void *user, const char *tag, const char **attributes)
{
	const struct element *element = find_element(tag);

	if (element)
		element->start(user, element, attributes);
}

static void XMLCALL handle_end_tag(void *user, const char *tag)
{
	struct xml_reader *reader = user;
	const struct element *element = find_element(tag);

	if (element && element->start == start_node && reader->open_node != CALLTREE_NONE)
		reader->open_node = reader->db->tree.nodes.items[reader->open_node].parent;
	else if (element && element->start == start_tree)
		reader->in_tree = false;
}

/* Returns the number of `bytes` up to the end of ROOT_TAG, which is 0 after it. The DTD before the root element is not
 * needed, and without it no entity can be defined. */
static size_t skip_prologue(struct xml_reader *reader, const char *bytes, size_t size)
{
	size_t count = 0;

	for (; count < size && ROOT_TAG[reader->matched_length]; count++) {
		const char byte = bytes[count];

		reader->matched_length =
			byte == ROOT_TAG[reader->matched_length] ? reader->matched_length + 1 : byte == '<';
		reader->skipped_lines += byte == '\n';
	}
	return count;
}

static int parse_file(struct xml_reader *reader)
{
	[[gnu::cleanup(stream_close)]] struct stream stream = {};

	if (stream_open(&stream, reader->path, reader->error) < 0)
		return -1;
	XML_SetUserData(reader->parser, reader);
	XML_SetUnknownEncodingHandler(reader->parser, define_byte_encoding, nullptr);
	XML_SetElementHandler(reader->parser, handle_start_tag, handle_end_tag);
	enum XML_Status status = XML_Parse(reader->parser, ROOT_TAG, (int)strlen(ROOT_TAG), XML_FALSE);

	for (int64_t size = 1; size && status == XML_STATUS_OK;) {
		char *buffer = memory_require(XML_GetBuffer(reader->parser, (int)BLOCK_SIZE));

		if ((size = stream_read_bytes(&stream, buffer, BLOCK_SIZE, reader->error)) < 0)
			return -1;
		const size_t skipped = skip_prologue(reader, buffer, (size_t)size), remaining = (size_t)size - skipped;

		if (!size && ROOT_TAG[reader->matched_length])
			return FAIL(reader->error,
			            "%s: has no " ROOT_TAG ">; it is truncated, or not an HPCToolkit file",
			            reader->path);
		memmove(buffer, buffer + skipped, remaining);
		status = XML_ParseBuffer(reader->parser, (int)remaining, !size);
	}
	if (status != XML_STATUS_OK)
		fail_parse(reader, "%s; the file is truncated or damaged",
		           XML_ErrorString(XML_GetErrorCode(reader->parser)));
	return reader->failed ? -1 : 0;
}

static void drop_metrics_without_inclusive(struct hpct_database *db)
{
	size_t kept_count = 0;

	for (size_t i = 0; i < db->tree.metrics.count; i++)
		if (db->tree.metrics.items[i].inclusive != CALLTREE_NONE)
			db->tree.metrics.items[kept_count++] = db->tree.metrics.items[i];
	db->tree.metrics.count = kept_count;
}

static int read_values(const struct calltree *tree, const struct calltree_profile *profile,
                       struct calltree_values *values, size_t count, struct calltree_buffers *, struct error *error)
{
	const struct hpct_database *db = (const struct hpct_database *)tree;
	const struct hpct_xml_profile *xml_profile = &db->xml_profiles.items[profile->position];

	for (struct calltree_values *item = values; item < values + count; item++) {
		bool is_raw = false;

		for (size_t i = 0; i < xml_profile->count; i++) {
			const struct hpct_xml_value *listed = &xml_profile->items[i];

			if (listed->key != item->key)
				continue;
			if (item->stored[listed->node] != 0)
				return FAIL(error, "%s: node %u has two values of one metric", profile->file,
				            db->tree.nodes.items[listed->node].id);
			calltree_values_set(item, listed->node, listed->value);
			is_raw |= listed->is_raw;
		}
		if (is_raw)
			calltree_values_accumulate(item, tree);
	}
	return 0;
}

int hpct_xml_open(struct hpct_database *db, struct error *error)
{
	const char *path = string_list_add(&db->tree.strings, "%s/experiment.xml", db->tree.path);
	struct xml_reader reader = { db, path, .error = error, .open_node = CALLTREE_NONE };

	reader.parser = memory_require(XML_ParserCreate(BYTE_ENCODING));
	reader.has_values = !db->tree.profiles.count;
	if (reader.has_values) {
		db->tree.read_values = read_values;
		db->tree.rounding_error = 1e-5; /* values have six digits */
		add_xml_profile(&reader, 0, 0);
	}
	const int result = parse_file(&reader);

	XML_ParserFree(reader.parser);
	string_table_free(&reader.metric_names);
	free(reader.names.items);
	free(reader.columns.items);
	map_free(&reader.column_of_id);
	map_free(&reader.profile_of_thread);
	for (enum table table = 0; table < TABLE_COUNT; table++)
		map_free(&reader.tables[table]);
	drop_metrics_without_inclusive(db);
	db->tree.has_sums_only = db->xml_profiles.count == 1;
	if (db->xml_profiles.count > 1)
		db->tree.profiles.items[SUMS] = db->tree.profiles.items[--db->tree.profiles.count];
	return result;
}

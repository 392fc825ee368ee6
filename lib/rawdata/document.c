#include "rawdata/document.h"

#include "base/text.h"
#include "syntax/json.h"

#define AS_ROW(id, ...) { __VA_ARGS__ },
static const struct {
	const char *key;
	bool is_time;
} fields[] = { RAWDATA_FIELDS(AS_ROW) };

static const struct {
	const char *table, *key;
	bool is_time;
} columns[] = { RAWDATA_COLUMNS(AS_ROW) };
#undef AS_ROW

json_t *rawdata_to_json(const struct rawdata *document)
{
	return (json_t *)document;
}

struct rawdata *rawdata_from_json(const json_t *object)
{
	return json_is_object(object) ? (struct rawdata *)object : nullptr;
}

static json_t *make_text(const char *text)
{
	return text ? json_make_text(text) : json_null();
}

static json_t *make_number(double value, bool is_time)
{
	return json_make_number(is_time ? value / 1000 : value);
}

static json_t *get_field(const struct rawdata *document, enum rawdata_field field)
{
	return json_object_get(rawdata_to_json(document), fields[field].key);
}

static json_t *get_or_add_field(struct rawdata *document, enum rawdata_field field, json_t *(*make)(void))
{
	return json_get_or_add(rawdata_to_json(document), fields[field].key, make);
}

/* Takes over `value`. */
static void set_field(struct rawdata *document, enum rawdata_field field, json_t *value)
{
	json_object_set_new(rawdata_to_json(document), fields[field].key, value);
}

struct rawdata *rawdata_new(const char *source, const char *trace, const char *path)
{
	struct rawdata *document = rawdata_from_json(json_pack("{si}", "format", RAWDATA_FORMAT));

	rawdata_set_text(document, RAWDATA_SOURCE, source);
	rawdata_set_text(document, RAWDATA_TRACE, trace);
	if (path)
		rawdata_set_text(document, RAWDATA_PATH, path);
	return document;
}

struct rawdata *rawdata_new_failure(const char *source, const char *trace, const char *path, const char *cause)
{
	struct rawdata *document = rawdata_new(source, trace, path);

	rawdata_set_text(document, RAWDATA_ERROR, cause);
	return document;
}

struct rawdata *rawdata_new_object(void)
{
	return rawdata_from_json(json_object());
}

struct rawdata *rawdata_retain(struct rawdata *document)
{
	return rawdata_from_json(json_incref(rawdata_to_json(document)));
}

void rawdata_release(struct rawdata *document)
{
	json_decref(rawdata_to_json(document));
}

void rawdata_update(struct rawdata *document, struct rawdata *source)
{
	json_object_update(rawdata_to_json(document), rawdata_to_json(source));
}

void rawdata_write(const struct rawdata *document, FILE *out)
{
	json_write_line(rawdata_to_json(document), out);
}

void rawdata_set_quantity(struct rawdata *document, enum raw_key key, double value)
{
	json_object_set_new(get_or_add_field(document, RAWDATA_RAW_DATA, json_object), raw_keys[key].name,
	                    make_number(value, raw_keys[key].unit == RAW_TIME));
}

void rawdata_set_quantity_count(struct rawdata *document, enum raw_key key, wide_sum count)
{
	json_object_set_new(get_or_add_field(document, RAWDATA_RAW_DATA, json_object), raw_keys[key].name,
	                    json_make_count(count));
}

double rawdata_get_quantity(const struct rawdata *document, enum raw_key key)
{
	return json_get_number(get_field(document, RAWDATA_RAW_DATA), raw_keys[key].name);
}

void rawdata_set_text(struct rawdata *document, enum rawdata_field field, const char *text)
{
	set_field(document, field, make_text(text));
}

void rawdata_set_number(struct rawdata *document, enum rawdata_field field, double value)
{
	set_field(document, field, make_number(value, fields[field].is_time));
}

void rawdata_set_flag(struct rawdata *document, enum rawdata_field field, bool value)
{
	set_field(document, field, json_boolean(value));
}

void rawdata_set_object(struct rawdata *document, enum rawdata_field field, struct rawdata *object)
{
	set_field(document, field, rawdata_to_json(object));
}

void rawdata_remove(struct rawdata *document, enum rawdata_field field)
{
	json_object_del(rawdata_to_json(document), fields[field].key);
}

void rawdata_copy_field(struct rawdata *document, const struct rawdata *source, enum rawdata_field field)
{
	if (rawdata_has(source, field))
		set_field(document, field, json_incref(get_field(source, field)));
}

bool rawdata_has(const struct rawdata *document, enum rawdata_field field)
{
	return get_field(document, field);
}

const char *rawdata_get_text(const struct rawdata *document, enum rawdata_field field)
{
	return json_string_value(get_field(document, field));
}

double rawdata_get_number(const struct rawdata *document, enum rawdata_field field)
{
	return json_to_number(get_field(document, field));
}

bool rawdata_get_flag(const struct rawdata *document, enum rawdata_field field)
{
	return json_is_true(get_field(document, field));
}

struct rawdata *rawdata_get_object(const struct rawdata *document, enum rawdata_field field)
{
	return rawdata_from_json(get_field(document, field));
}

void rawdata_create_array(struct rawdata *document, enum rawdata_field field)
{
	set_field(document, field, json_array());
}

void rawdata_add_text_item(struct rawdata *document, enum rawdata_field field, const char *text)
{
	json_array_append_new(get_or_add_field(document, field, json_array), make_text(text));
}

struct rawdata *rawdata_add_object_item(struct rawdata *document, enum rawdata_field field)
{
	json_t *item = json_object();

	json_array_append_new(get_or_add_field(document, field, json_array), item);
	return rawdata_from_json(item);
}

size_t rawdata_count_items(const struct rawdata *document, enum rawdata_field field)
{
	return json_array_size(get_field(document, field));
}

const char *rawdata_get_text_item(const struct rawdata *document, enum rawdata_field field, size_t index)
{
	return json_string_value(json_array_get(get_field(document, field), index));
}

struct rawdata *rawdata_get_object_item(const struct rawdata *document, enum rawdata_field field, size_t index)
{
	return rawdata_from_json(json_array_get(get_field(document, field), index));
}

void rawdata_warn(struct rawdata *document, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = text_vformat(format, arguments);
	va_end(arguments);
	rawdata_add_text_item(document, RAWDATA_WARNINGS, text);
}

struct rawdata_cells rawdata_open_column(struct rawdata *document, enum rawdata_column column)
{
	json_t *table = json_get_or_add(rawdata_to_json(document), columns[column].table, json_object);
	json_t *array = json_get_or_add(table, columns[column].key, json_array);

	return (struct rawdata_cells){ array, json_array_size(array), columns[column].is_time };
}

void rawdata_append_text(struct rawdata_cells cells, const char *text)
{
	json_array_append_new(cells.array, make_text(text));
}

void rawdata_append_number(struct rawdata_cells cells, double value)
{
	json_array_append_new(cells.array, make_number(value, cells.is_time));
}

void rawdata_append_count(struct rawdata_cells cells, wide_sum count)
{
	json_array_append_new(cells.array, json_make_count(count));
}

struct rawdata_cells rawdata_get_column(const struct rawdata *document, enum rawdata_column column)
{
	json_t *array =
		json_object_get(json_object_get(rawdata_to_json(document), columns[column].table), columns[column].key);

	return (struct rawdata_cells){ array, json_array_size(array), columns[column].is_time };
}

const char *rawdata_get_text_cell(struct rawdata_cells cells, size_t row)
{
	return json_string_value(json_array_get(cells.array, row));
}

double rawdata_get_number_cell(struct rawdata_cells cells, size_t row)
{
	return json_to_amount(json_array_get(cells.array, row));
}

void rawdata_remove_quantity(struct rawdata *document, enum raw_key key)
{
	json_object_del(get_field(document, RAWDATA_RAW_DATA), raw_keys[key].name);
}

void rawdata_copy_column(struct rawdata *document, const struct rawdata *source, enum rawdata_column column)
{
	json_t *array = rawdata_get_column(source, column).array;

	if (array)
		json_object_set(json_get_or_add(rawdata_to_json(document), columns[column].table, json_object),
		                columns[column].key, array);
}

void rawdata_remove_column(struct rawdata *document, enum rawdata_column column)
{
	json_object_del(json_object_get(rawdata_to_json(document), columns[column].table), columns[column].key);
}

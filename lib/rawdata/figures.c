#include "rawdata/figures.h"

#include "syntax/json.h"

static json_t *get_figures(const struct rawdata *document)
{
	return rawdata_to_json(rawdata_get_object(document, RAWDATA_FIGURES));
}

static json_t *encode_figure(const struct rawdata_figure *figure)
{
	if (!figure->text && !isfinite(figure->value))
		return json_null();
	return json_pack("{so ss so* so*}", "value",
	                 figure->text ? json_string(figure->text) : json_make_number(figure->value), "unit",
	                 figure->unit, "decimals", figure->decimals >= 0 ? json_integer(figure->decimals) : nullptr,
	                 "referenced", figure->is_referenced ? json_true() : nullptr);
}

static struct rawdata_figure decode_figure(const char *name, const json_t *object)
{
	const json_t *value = json_object_get(object, "value"), *decimals = json_object_get(object, "decimals");

	return (struct rawdata_figure){
		.name = name,
		.value = json_to_number(value),
		.text = json_string_value(value),
		.unit = json_get_text(object, "unit"),
		.decimals = decimals ? (int32_t)(json_to_integer(decimals) & 31) : -1, /* bounds a damaged count */
		.is_missing = !json_is_object(object),
		.is_referenced = json_object_get(object, "referenced"),
	};
}

void rawdata_set_figure(struct rawdata *document, const struct rawdata_figure *figure)
{
	if (!get_figures(document))
		rawdata_set_object(document, RAWDATA_FIGURES, rawdata_new_object());
	json_object_set_new(get_figures(document), figure->name, encode_figure(figure));
}

bool rawdata_find_figure(const struct rawdata *document, const char *name, struct rawdata_figure *figure)
{
	void *position = json_object_iter_at(get_figures(document), name);

	*figure = decode_figure(position ? json_object_iter_key(position) : name, json_object_iter_value(position));
	return position;
}

bool rawdata_next_figure(const struct rawdata *document, struct rawdata_figure *figure)
{
	json_t *figures = get_figures(document);
	void *position = figure->name ? json_object_iter_next(figures, figure->position) : json_object_iter(figures);

	if (position) {
		*figure = decode_figure(json_object_iter_key(position), json_object_iter_value(position));
		figure->position = position;
	}
	return position;
}

size_t rawdata_count_figures(const struct rawdata *document)
{
	return json_object_size(get_figures(document));
}

#include "carm_command.h"

int carm_command_read_roofs(struct carm_roofs *roofs, const char *path, const struct options *options,
                            struct error *error)
{
	if (!path)
		path = options_get_text(options, &carm_roof_options[ROOF_OPTION_FILE], nullptr);
	if (path)
		return carm_roofs_read(roofs, path, error);
	AUTO_FREE char *default_path = carm_roofs_find_default_path();
	const int status =
		default_path ? carm_roofs_read(roofs, default_path, error)
			     : FAIL(error, "no roofs: specify --roofs FILE, set $CARM_ROOFS, or put the CARM tool's "
	                                   "MACHINE_roofline.csv in $XDG_DATA_HOME/carm/roofline/");

	return status;
}

int carm_command_select_roof(struct carm_roof *roof, const struct carm_roofs *roofs,
                             const struct carm_roof_request *request, const struct carm_workload *workload,
                             struct string_list *warnings, struct error *error)
{
	const int status = carm_select_roof(roof, roofs, request, workload, warnings, error);

	for (size_t i = 0; i < warnings->count; i++)
		command_print_warning("%s: %s", roofs->name, warnings->items[i]);
	return status;
}

void carm_command_print_roof(const char *title, const struct carm_roof *roof, FILE *out)
{
	AUTO_FREE char *description = carm_roof_format_description(roof);

	fprintf(out, "%s: %s\n", title, description);
}

void carm_command_warn_missing_points(const struct carm_stream *stream)
{
	if (carm_stream_count_missing(stream))
		command_print_warning("%s: is missing %llu of the %lld points that carm-points printed; they are "
		                      "treated as filtered out",
		                      stream->input.name, (unsigned long long)carm_stream_count_missing(stream),
		                      (long long)stream->header.count);
}

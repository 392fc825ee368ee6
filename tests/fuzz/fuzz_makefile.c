/* A generated Makefile as it is read back: the request in its comments, and the checksum in its first line. */
#include "fuzz.h"

#include "base/text.h"
#include "study/makefile.h"

#include <stdlib.h>
#include <string.h>

/* The request as it would be written again, or nullptr. */
static char *rewrite_request(const char *makefile)
{
	struct request request;
	struct study_config config = {};
	struct error error;
	char *text = nullptr;
	size_t size;

	if (request_read(&request, stage_table, makefile, &error) == 0 &&
	    (request.study || config_load(&config, &request, &error) == 0)) {
		FILE *out = memory_require(open_memstream(&text, &size));

		request_write(&request, out);
		fclose(out);
	}
	config_free(&config);
	request_free(&request);
	return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = text_format("%.*s", (int)size, (const char *)data);
	char *once = rewrite_request(text), *twice = once ? rewrite_request(once) : nullptr;
	struct error error;

	if (once && (!twice || strcmp(once, twice) != 0))
		abort();
	if (makefile_save(fuzz_write_file("Makefile", data, size), "all:\n", &error) < 0 && !*error.text)
		abort();
	free(twice);
	free(once);
	free(text);
	return 0;
}

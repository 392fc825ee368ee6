#include "io/generated.h"

#include "base/text.h"
#include "io/signature.h"

#include <string.h>

#define PLOT_SCRIPT "*.gp", "^# Edit this script and run gnuplot on it"
#define GNUPLOT_SVG "^<\\?xml.*<desc>Produced by GNUPLOT"

/* A row stays as long as files of its release may exist. */
static const struct {
	struct signature signature;
	bool needs_script; /* other programs write the format too, and the user may draw a plot again from its script */
} formats[] = {
	{ { "*.json", "^\\{\"format\": [0-9]" } },
	{ { "*.html", "^<!DOCTYPE html>.*<footer>Made by prvtools .*</html>\n$" } },

	{ { PLOT_SCRIPT } },
	{ { "*.dat", "^(# |[^\n]*\t)" }, .needs_script = true },
	{ { "*.svg", GNUPLOT_SVG }, .needs_script = true },
	{ { "*.svg", GNUPLOT_SVG ".*rgb\\( *28, *36, *48\\)" } }, /* the text colour of the theme */
	/* As cairo starts its files. */
	{ { "*.png", "^\x89PNG.{33}bKGD" }, .needs_script = true },
	{ { "*.pdf", "^%PDF-...\n%\xb5\xed\xae\xfb" }, .needs_script = true },

	{ { "*.csv", "^(\"?Number of processes\"?|\"Metric\")[;,]" } },
	{ { "traces_metadata.txt", "^\\[1\\] .* mode\n$" } },
	{ { "derivedStats_*.csv", "^timer,class,percent\n" } },
	{ { "carm_*.csv", "^#[0-9]{14}:CSV:RUNAPP:[^\n]*:Nanoseconds:window_in_" } },
	{ { "carm_*.legend.csv", "^([0-9.]+ \"[^\"]*\",[0-9]+,[0-9]+,[0-9]+\n)+$" } },
};

/* `path` has an extension. */
static bool has_plot_script(const char *path)
{
	AUTO_FREE char *script_path = text_format("%.*s.gp", (int)(strrchr(path, '.') - path), path);

	return signature_matches(&(struct signature){ PLOT_SCRIPT }, script_path);
}

bool generated_is_owned(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (signature_matches(&formats[i].signature, path) &&
		    (!formats[i].needs_script || has_plot_script(path)))
			return true;
	return false;
}

bool generated_matches_format(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (signature_matches(&formats[i].signature, path))
			return true;
	return false;
}

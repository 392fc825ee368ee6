/* Useful time by thread and by node. */
#include "report/report.h"

#include <math.h>

constexpr size_t MAX_BARS = 128;
constexpr size_t AXIS_CHARACTERS = 120;
constexpr size_t MAX_ID_WIDTH = 16;
constexpr size_t EXTREME_COUNT = 4; /* a longer list shows this many from each end */

/* A thread or a node. */
struct resource {
	const char *name;
	double useful; /* of one thread */
	size_t index;  /* in its table */
};

struct resources {
	VECTOR(struct resource) all;
	double mean, highest;
	const struct run *run;
	bool by_rank; /* all are ranks */
};

static void add_resource(struct resources *resources, struct resource resource)
{
	if (!isfinite(resource.useful))
		return;
	resource.name = resource.name ? resource.name : "";
	VECTOR_PUSH(&resources->all, resource);
	resources->by_rank = resources->by_rank && detail_is_rank(resources->run, resource.name);
	resources->mean += (resource.useful - resources->mean) / (double)resources->all.count;
	resources->highest = fmax(resources->highest, resource.useful);
}

static char *format_label(const struct resources *threads, size_t index)
{
	const char *name = threads->all.items[index].name;

	return threads->by_rank ? text_format("%ld", detail_get_rank(threads->run, name))
	                        : plot_shorten_label(name, MAX_ID_WIDTH);
}

/* Returns n such that a label on every nth bar fits the axis. */
static size_t compute_label_step(const struct resources *threads, size_t bar_count)
{
	AUTO_FREE char *label = format_label(threads, threads->all.count - 1);
	size_t step = 1;

	while (bar_count * (plot_measure_width(label) + 2) > step * AXIS_CHARACTERS)
		step *= 2;
	return step;
}

static void write_bars(const struct resources *threads, size_t threads_per_bar, double unit, FILE *out)
{
	const size_t count = threads->all.count;

	fputs("# bar, its first thread, and the minimum, mean and maximum useful time in it\n", out);
	for (size_t bar = 0; bar * threads_per_bar < count; bar++) {
		const size_t first = bar * threads_per_bar, end = min_size(first + threads_per_bar, count);
		double min = INFINITY, sum = 0, max = 0;

		for (size_t i = first; i < end; i++) {
			const double useful = threads->all.items[i].useful / unit;

			min = fmin(min, useful);
			sum += useful;
			max = fmax(max, useful);
		}
		AUTO_FREE char *label = format_label(threads, first);

		fprintf(out, "%zu\t", bar + 1);
		plot_write_text(out, label);
		fprintf(out, "\t%.7g\t%.7g\t%.7g\n", min, sum / (double)(end - first), max);
	}
}

static int write_plot(struct report *report, const struct report_panel *panel, const struct resources *threads,
                      const char *name, struct error *error)
{
	const size_t threads_per_bar = (threads->all.count - 1) / MAX_BARS + 1;
	const size_t bar_count = (threads->all.count + threads_per_bar - 1) / threads_per_bar;
	const double runtime = panel->run->raw[RAW_RUNTIME], highest = fmax(runtime, threads->highest);
	const struct report_unit unit = report_choose_time_unit(panel->run, highest);
	const char *subject = threads->by_rank ? "Rank" : "Thread";
	struct plot plot;

	if (report_open_panel_plot(&plot, report, panel, name, "Useful time", error) < 0)
		return -1;
	AUTO_FREE char *x_label = threads_per_bar > 1 ? text_format("%s (%zu in each bar)", subject, threads_per_bar)
	                                              : text_copy(subject);

	plot_set_text(&plot, "x_label", x_label);
	plot_set_text(&plot, "unit", unit.name);
	plot_set_number(&plot, "bars", (double)bar_count);
	plot_set_number(&plot, "label_step", (double)compute_label_step(threads, bar_count));
	plot_set_number(&plot, "binned", threads_per_bar > 1);
	plot_set_number(&plot, "mean", threads->mean / unit.size);
	plot_set_number(&plot, "runtime", runtime / unit.size);
	plot_set_number(&plot, "highest", highest / unit.size);
	write_bars(threads, threads_per_bar, unit.size, plot.data.stream);
	return plot_close(&plot, "gnuplot/threads.gp", error);
}

static int compare_useful_descending(const void *first, const void *second)
{
	const struct resource *a = first, *b = second;

	return a->useful != b->useful ? (a->useful < b->useful) - (a->useful > b->useful)
	                              : (a->index > b->index) - (a->index < b->index);
}

static void write_thread_cells(const struct report_panel *panel, const struct resource *thread, FILE *out)
{
	const size_t node = panel->detail->threads.items[thread->index].node;
	const char *node_name = node == DETAIL_NO_INDEX ? nullptr : panel->detail->nodes.items[node].name;
	const long rank = detail_get_rank(panel->run, thread->name);

	markup_printf(out, "<tr><td class=\"text\">%s", thread->name);
	if (rank >= 0)
		markup_printf(out, " <span class=\"muted\">rank %zu</span>", (size_t)rank);
	fputs("</td>", out);
	html_write_text_cell(out, node_name ? node_name : "");
}

static void write_node_cells(const struct report_panel *panel, const struct resource *node, FILE *out)
{
	html_begin_row(out, node->name);
	html_write_number_cell(out, panel->detail->nodes.items[node->index].thread_count, 0);
}

/* Sorts `resources` and writes the rows at both ends. `mean` is that of all threads. */
static void write_extremes(const struct report_panel *panel, struct resources *resources, double mean,
                           void (*write_cells)(const struct report_panel *, const struct resource *, FILE *), FILE *out)
{
	const size_t count = resources->all.count;

	qsort(resources->all.items, count, sizeof *resources->all.items, compare_useful_descending);
	for (size_t i = 0; i < count; i++) {
		if (i == EXTREME_COUNT && count > 2 * EXTREME_COUNT + 1) {
			markup_printf(out, "<tr><td class=\"text muted\" colspan=\"5\">%zu more in between</td>\n",
			              count - 2 * EXTREME_COUNT);
			i = count - EXTREME_COUNT;
		}
		const struct resource *resource = &resources->all.items[i];

		write_cells(panel, resource, out);
		html_write_time_cell(out, resource->useful, panel->run->time_unit);
		html_write_number_cell(out, resource->useful / mean, 2);
		html_write_bar_cell(out, 100 * resource->useful / panel->run->raw[RAW_RUNTIME]);
		fputc('\n', out);
	}
	html_end_table(out);
}

static void write_tables(const struct report_panel *panel, struct resources *threads, FILE *out)
{
	struct resources nodes = {};

	html_begin_table(out, "<<",
	                 STRING_ARRAY("Thread, busiest first", panel->detail->nodes.count ? "Node" : "", "Useful time",
	                              "Times the mean", "Share of the run"));
	write_extremes(panel, threads, threads->mean, write_thread_cells, out);
	for (size_t i = 0; i < panel->detail->nodes.count; i++) {
		const struct detail_node *node = &panel->detail->nodes.items[i];

		add_resource(&nodes, (struct resource){ node->name, node->useful / node->thread_count, i });
	}
	if (nodes.all.count > 1) {
		html_begin_table(out, "<",
		                 STRING_ARRAY("Node, busiest first", "Threads", "Useful time of a thread",
		                              "Times the mean", "Share of the run"));
		write_extremes(panel, &nodes, threads->mean, write_node_cells, out);
	}
	free(nodes.all.items);
}

static int write_panel(struct report *report, const struct report_panel *panel, struct error *error)
{
	struct resources threads = { .run = panel->run, .by_rank = true };
	AUTO_FREE char *name = text_format("threads_%zu", panel->number);
	int result = 0;

	for (size_t i = 0; i < panel->detail->threads.count; i++) {
		const struct detail_thread *thread = &panel->detail->threads.items[i];

		if (thread->is_host)
			add_resource(&threads, (struct resource){ thread->id, thread->useful, i });
	}
	if (threads.all.count && threads.highest > 0) {
		result = write_plot(report, panel, &threads, name, error);
		page_add_image(&report->page, name,
		               "Uneven bars are load imbalance. From the tallest up to the runtime, even the busiest "
		               "thread waits.");
		write_tables(panel, &threads, panel->out);
	} else {
		fputs("<p class=\"note\">No thread of this run has useful time.</p>\n", panel->out);
	}
	free(threads.all.items);
	return result;
}

const struct report_panels report_threads_panels = {
	DETAIL_THREADS_ID,
	"The threads and nodes with the most useful time, for which the others wait.",
	write_panel,
	.needs_useful_time = true,
};

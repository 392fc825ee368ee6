/* The sections with curves over the runs: speedup and its factors, and the host and device models. */
#include "plot/curves.h"
#include "report/report.h"

constexpr size_t MAX_CURVES = 6;

static const struct chart {
	const char *name, *title, *caption;
	enum curves_axis axis;
	enum metric_id ids[MAX_CURVES];
} scaling_charts[] = {
	{ "speedup", "Speedup", "The dashed line is the ideal speedup.",
	  CURVES_PROPORTIONAL, { METRIC_SPEEDUP } },
	{ "efficiency", "Efficiency", "Speedup divided by the ideal speedup.", CURVES_RATIO, { METRIC_EFFICIENCY } },
	{ "modelfactors", "Global efficiency and its factors", "The factor that falls fastest limits larger runs.",
	  CURVES_PERCENT,
	  { METRIC_GLOBAL_EFF, METRIC_PARALLEL_EFF, METRIC_LOAD_BALANCE, METRIC_COMM_EFF, METRIC_COMP_SCALE } },
	{ "modelfactors_comm", "Communication",
	  "Serialization is waiting that an ideal network would keep; Transfer is what it would save.", CURVES_PERCENT,
	  { METRIC_COMM_EFF, METRIC_SERIAL_EFF, METRIC_TRANSFER_EFF } },
	{ "modelfactors_scale", "Computation",
	  "Whether larger runs execute more instructions, or execute them more slowly.",
	  CURVES_PERCENT, { METRIC_COMP_SCALE, METRIC_IPC_SCALE, METRIC_INST_SCALE, METRIC_FREQ_SCALE } },
	{ "modelfactors_hybrid", "Hybrid", "Parallel efficiency, split between MPI and the runtime inside the ranks.",
	  CURVES_PERCENT,
	  { METRIC_HYBRID_EFF, METRIC_MPI_PARALLEL_EFF, METRIC_OMP_PARALLEL_EFF, METRIC_OMP_LOAD_BALANCE,
	    METRIC_OMP_COMM_EFF } },
	{ "modelfactors_mpi", "MPI", "The ranks alone, with all time outside MPI taken as useful.", CURVES_PERCENT,
	  { METRIC_MPI_PARALLEL_EFF, METRIC_MPI_LOAD_BALANCE, METRIC_MPI_COMM_EFF, METRIC_MPI_SERIAL_EFF,
	    METRIC_MPI_TRANSFER_EFF } },
	{ "modelfactors_openmp", "OpenMP", "The losses to serial code, imbalance and scheduling.", CURVES_PERCENT,
	  { METRIC_OMP_TALP_PARALLEL_EFF, METRIC_OMP_TALP_SERIAL_EFF, METRIC_OMP_TALP_LOAD_BALANCE,
	    METRIC_OMP_TALP_SCHEDULING_EFF } },
}, device_charts[] = {
	{ "modelfactors_host", "Host", "Offload efficiency falls when the host waits for its devices.", CURVES_PERCENT,
	  { METRIC_HOST_GLOBAL_EFF, METRIC_HOST_PARALLEL_EFF, METRIC_MPI_PARALLEL_EFF, METRIC_DEV_OFFLOAD_EFF,
	    METRIC_HOST_COMP_SCALE } },
	{ "modelfactors_device", "Device", "Orchestration efficiency falls when the devices wait for work.",
	  CURVES_PERCENT,
	  { METRIC_DEV_GLOBAL_EFF, METRIC_DEV_PARALLEL_EFF, METRIC_DEV_LOAD_BALANCE, METRIC_DEV_COMM_EFF,
	    METRIC_DEV_ORCHES_EFF, METRIC_DEV_COMP_SCALE } },
};

/* A metric has a curve if the table shows it for two runs at least. */
static void add_curve(struct curves *curves, const struct analysis *analysis, enum metric_id id)
{
	const char *label = nullptr;
	size_t value_count = 0;

	for (size_t i = 0; i < analysis->rows.count; i++)
		if (analysis->rows.items[i].metric == id && analysis->rows.items[i].is_shown)
			label = analysis->rows.items[i].label;
	for (size_t i = 0; i < analysis->columns.count; i++)
		value_count += analysis->columns.items[i].cells[id].reason == UNAVAILABLE_NONE;
	if (!label || value_count < 2)
		return;
	double *values = curves_add(curves, label, false);

	for (size_t i = 0; i < analysis->columns.count; i++)
		values[i] = analysis->columns.items[i].cells[id].value;
}

static int write_chart(struct report *report, const struct chart *chart, struct error *error)
{
	const struct analysis *analysis = report->analysis;
	const bool has_ideal = chart->axis != CURVES_PERCENT;
	[[gnu::cleanup(curves_free)]] struct curves curves = { chart->name, chart->title,
		                                               has_ideal ? chart->title : "Percent", chart->axis,
		                                               report->limit };

	for (size_t i = 0; i < analysis->columns.count; i++) {
		const struct column *column = &analysis->columns.items[i];

		VECTOR_PUSH(&curves.points, (struct curve_point){ column->run->used.processes, column->label });
	}
	for (size_t i = 0; i < MAX_CURVES && chart->ids[i] != METRIC_NONE; i++)
		add_curve(&curves, analysis, chart->ids[i]);
	if (has_ideal) {
		double *values = curves_add(&curves, "Ideal", true);

		for (size_t i = 0; i < curves.points.count; i++)
			values[i] = chart->axis == CURVES_PROPORTIONAL ? analysis->columns.items[i].ideal_speedup : 1;
	}
	if (curves.curves.count < 2)
		return 0;
	page_add_image(&report->page, chart->name, chart->caption);
	return curves_plot(&curves, &report->plots, error);
}

static int write_charts(struct report *report, const struct chart *charts, size_t count, struct error *error)
{
	fputs("<div class=\"pair\">", report->page.out);
	for (size_t i = 0; i < count; i++)
		if (write_chart(report, &charts[i], error) < 0)
			return -1;
	fputs("</div>\n", report->page.out);
	return 0;
}

int report_write_scaling(struct report *report, struct error *error)
{
	const struct analysis *analysis = report->analysis;

	if (analysis->columns.count < 2)
		return 0;
	AUTO_FREE char *name = report_format_run_name(analysis->columns.items);

	markup_printf(report->page.out, "<p class=\"lead\">As %s scaling, against the reference run: %s.%s</p>\n",
	              scaling_get_series_name(&analysis->scaling), name,
	              analysis->scaling.is_weak || analysis->scaling.is_mixed
	                      ? " Speedup counts the work that larger runs add."
	                      : "");
	const size_t image_count = report->page.images.count;
	const int result = write_charts(report, scaling_charts, COUNT_OF(scaling_charts), error);

	if (report->page.images.count == image_count)
		page_clear_section(&report->page);
	return result;
}

static int write_devices(struct report *report, const struct report_panel *panel, struct error *)
{
	constexpr size_t MAX_DEVICES = 64;
	const struct run *run = panel->run;
	const size_t count = panel->detail->devices.count;
	FILE *out = report->page.out;

	html_begin_table(
		out, "<",
		STRING_ARRAY("Device", "Kernels", "Share of the run", "Transfers alone", "Share of the run", "Idle"));
	for (size_t i = 0; i < count; i++) {
		const struct detail_device *device = &panel->detail->devices.items[i];
		const double transfers = device->kernel_or_transfer - device->kernel, runtime = run->raw[RAW_RUNTIME];

		if (!plot_is_sampled(i, count, MAX_DEVICES))
			continue;
		markup_printf(out, "\n<tr><td class=\"text\">%zu</td>", i + 1);
		html_write_time_cell(out, device->kernel, run->time_unit);
		html_write_bar_cell(out, 100 * device->kernel / runtime);
		html_write_time_cell(out, transfers, run->time_unit);
		html_write_bar_cell(out, 100 * transfers / runtime);
		html_write_time_cell(out, runtime - device->kernel_or_transfer, run->time_unit);
	}
	html_end_table(out);
	if (count > MAX_DEVICES)
		markup_printf(out, "<p class=\"note\">Of the %zu devices, %zu are shown.</p>\n", count, MAX_DEVICES);
	return 0;
}

int report_write_devices(struct report *report, struct error *error)
{
	static const struct report_panels panels = {
		DETAIL_DEVICES_KERNEL,
		"The activity of each device, over all its streams. A transfer counts only while no kernel runs.",
		write_devices,
	};
	const struct analysis *analysis = report->analysis;

	if (report_write_panels(report, &panels, error) < 0)
		return -1;
	if (!analysis->is_block_selected[BLOCK_DEVICE] || analysis->columns.count < 2)
		return 0;
	return write_charts(report, device_charts, COUNT_OF(device_charts), error);
}

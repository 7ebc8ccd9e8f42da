/*
 * A chip's metrics, from CUPTI's host API, cached for each copy of CUPTI. The catalog holds the
 * base names, and makes NAME.SUFFIX when it is asked for.
 */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/machine.h"
#include "backends/nvidia/config.h"
#include "backends/nvidia/host/host.h"
#include "base/files.h"
#include "base/helper.h"
#include "base/map.h"
#include "base/owner.h"

#define CACHE_VERSION 2
#define LARGEST_CACHE ((size_t)64 << 20)
#define LAST_ROW "end\n"

static const char *const families[CUPTI_METRIC_TYPE__COUNT] = {"counter", "ratio", "throughput"};

struct query {
	const char *cupti, *chip;
};

static CUptiResult list_suffixes(FILE *answer, CUpti_Profiler_Host_Object *host,
				 CUpti_MetricType type, const char *name)
{
	CUpti_Profiler_Host_GetSubMetrics_Params suffixes = {
		GT_SIZED(CUpti_Profiler_Host_GetSubMetrics_Params), .pHostObject = host,
		.metricType = type, .pMetricName = name};
	CUptiResult result = gt_nv.cuptiProfilerHostGetSubMetrics(&suffixes);

	if (result)
		return result;

	GT_AUTO_FREE char *list = gt_strings_join(
		&(struct gt_strings){(char **)suffixes.ppSubMetrics, suffixes.numOfSubmetrics, 0},
		" ");

	GT_HELPER_ROW(answer, "suffixes", families[type], list);
	return CUPTI_SUCCESS;
}

static CUptiResult list_family(FILE *answer, CUpti_Profiler_Host_Object *host,
			       CUpti_MetricType type)
{
	CUpti_Profiler_Host_GetBaseMetrics_Params bases = {
		GT_SIZED(CUpti_Profiler_Host_GetBaseMetrics_Params), .pHostObject = host,
		.metricType = type};
	CUptiResult result = gt_nv.cuptiProfilerHostGetBaseMetrics(&bases);

	for (size_t i = 0; !result && i < bases.numMetrics; i++) {
		CUpti_Profiler_Host_GetMetricProperties_Params about;
		GT_AUTO_FREE char *full =
			gt_nvidia_describe(&about, host, bases.ppMetricNames[i], type);

		if (!full)
			return CUPTI_ERROR_INVALID_METRIC_NAME;
		if (!i)
			result = list_suffixes(answer, host, type, full);
		GT_HELPER_ROW(answer, "metric", bases.ppMetricNames[i], families[type],
			      about.pDimUnit, about.pHwUnit, about.pDescription);
	}
	return result;
}

static int list_metrics(void *context, FILE *answer)
{
	const struct query *query = context;
	CUpti_Profiler_Host_Object *host;

	if (gt_nvidia_load_for_host(query->cupti))
		return -1;
	if (gt_nvidia_host_open(&host, query->chip, CUPTI_PROFILER_TYPE_RANGE_PROFILER))
		return gt_fail("%s does not know the chip %s; set GPUTALLY_CUPTI to another CUPTI",
			       query->cupti, query->chip);
	for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
		CUptiResult result = list_family(answer, host, type);

		if (result)
			return gt_fail(
				"%s cannot list metrics (%s); set GPUTALLY_CUPTI to another CUPTI",
				query->cupti, gt_cupti_result_name(result));
	}
	fputs(LAST_ROW, answer);
	return 0;
}

/* The rows, which the caller frees, or NULL. A cache that cannot be used is no failure. */
static char *fetch_rows(struct query *query)
{
	struct stat library = {0};
	GT_AUTO_FREE char *folder = gt_user_folder("XDG_CACHE_HOME", ".cache"), *path = NULL;
	char *rows = NULL;

	if (folder && stat(query->cupti, &library) == 0 && !strchr(query->chip, '/'))
		path = gt_format("%s/nvidia-%d-%s-%jx-%jx.tsv", folder, CACHE_VERSION, query->chip,
				 (uintmax_t)library.st_size, (uintmax_t)library.st_mtime);
	if (path)
		rows = gt_file_read(path, LARGEST_CACHE, NULL);
	if (!rows || !gt_ends_with(rows, "\n" LAST_ROW)) {
		free(rows);
		if (gt_helper_run("CUPTI's list of metrics", list_metrics, query,
				  GT_NVIDIA_HELPER_LIMIT_NS, &rows)) {
			free(rows);
			rows = NULL;
		} else if (path && gt_folder_make_private(folder) == 0) {
			gt_file_replace(path, rows, strlen(rows));
		}
	}
	return rows;
}

static const char *base_unit(const char *cupti_unit)
{
	if (gt_same(cupti_unit, "byte"))
		return "bytes";
	if (gt_same(cupti_unit, "nanosecond"))
		return "ns";
	return gt_ends_with(cupti_unit, "cycle") ? "cycles" : "count";
}

static void set_unit(struct gt_metric *metric, const char *unit, const char *suffix)
{
	bool per_second = strstr(suffix, ".per_second") != NULL, percent = strstr(suffix, ".pct");
	bool per_cycle = strstr(suffix, ".per_cycle") || gt_ends_with(suffix, ".peak_sustained");
	bool plain_ratio = gt_same(suffix, ".ratio") || gt_same(suffix, ".max_rate");
	char *made = percent       ? gt_strdup("percent")
		     : plain_ratio ? gt_strdup("ratio")
				   : gt_format("%s%s", unit,
					       per_second  ? "/s"
					       : per_cycle ? "/cycle"
							   : "");

	free(metric->unit);
	metric->unit = made;
	metric->ratio = percent || plain_ratio || per_second || per_cycle;
}

/* The base name ends at the first dot after its "unit__". */
static size_t base_length(const char *name)
{
	const char *joint = strstr(name, "__");

	return joint ? (size_t)(joint - name) + strcspn(joint, ".") : strlen(name);
}

static struct gt_strings suffixes_of(const struct gt_catalog *catalog, const struct gt_metric *base)
{
	const char *list =
		base && base->family ? gt_pairs_get(&catalog->facts, base->family) : NULL;
	struct gt_strings suffixes = {0};

	if (list)
		gt_strings_split(&suffixes, list, " ");
	return suffixes;
}

static struct gt_metric *complete(struct gt_catalog *catalog, const char *name)
{
	size_t length = base_length(name);
	const struct gt_metric *base = gt_map_get(catalog->by_name, name, length);
	GT_AUTO_STRINGS struct gt_strings suffixes = suffixes_of(catalog, base);
	struct gt_metric *metric = NULL;

	if (base && gt_strings_find(&suffixes, name + length) >= 0) {
		metric = gt_catalog_define(catalog, name, GT_METRIC_COUNTER);
		metric->implied = true;
		gt_set_text(&metric->description, base->description);
		gt_set_text(&metric->block, base->block);
		set_unit(metric, base->unit, name + length);
	}
	return metric;
}

/* A right base name with each of its suffixes, or each base name with the suffix that was given. */
static void offer(struct gt_catalog *catalog, struct gt_nearest *nearest)
{
	size_t length = base_length(nearest->wanted);
	const struct gt_metric *base = gt_map_get(catalog->by_name, nearest->wanted, length);
	GT_AUTO_STRINGS struct gt_strings suffixes = suffixes_of(catalog, base), names = {0};

	GT_EACH(suffix, suffixes)
		*GT_PUSH(names) = gt_format("%.*s%s", (int)length, nearest->wanted, *suffix);
	GT_EACH(metric, catalog->metrics)
		if (!base && nearest->wanted[length] && (*metric)->family)
			*GT_PUSH(names) =
				gt_format("%s%s", (*metric)->name, nearest->wanted + length);
	GT_EACH(name, names)
		gt_nearest_offer(nearest, *name);
}

static void add_metric(struct gt_catalog *catalog, const char *const *row)
{
	struct gt_metric *metric = gt_catalog_define(catalog, row[1], GT_METRIC_COUNTER);
	int type = gt_word_index(families, GT_COUNT(families), row[2]);

	gt_set_text(&metric->family, row[2]);
	gt_set_text(&metric->block, row[4]);
	gt_set_text(&metric->description, row[5]);
	set_unit(metric, base_unit(row[3]), gt_nvidia_default_suffix((CUpti_MetricType)type));
}

/* A counter may have another name in this CUPTI, which the chip's data has as a fallback. */
static void use_older_names(struct gt_catalog *catalog)
{
	for (size_t i = 0; i < catalog->metrics.count; i++) {
		struct gt_metric *metric = catalog->metrics.items[i];

		GT_EACH(fallback, metric->fallbacks)
			if (!fallback->why && metric->formula && !strchr(metric->formula, ' ') &&
			    !gt_catalog_find(catalog, metric->formula) &&
			    gt_catalog_find(catalog, fallback->formula))
				gt_set_text(&metric->formula, fallback->formula);
	}
}

int gt_nvidia_extend_catalog(struct gt_catalog *catalog, const struct gt_machine *machine)
{
	GT_AUTO_FREE char *cupti = gt_nvidia_choose_cupti(machine);
	GT_AUTO_FREE char *rows = cupti ? fetch_rows(&(struct query){cupti, catalog->chip}) : NULL;
	char *cursor = rows;
	const char *row[GT_ROW_FIELDS];

	if (!rows)
		return -1;
	while (gt_helper_next_row(&cursor, row)) {
		if (gt_same(row[0], "metric"))
			add_metric(catalog, row);
		else if (gt_same(row[0], "suffixes"))
			gt_pairs_set(&catalog->facts, row[1], row[2]);
	}
	catalog->complete = complete;
	catalog->offer = offer;
	use_older_names(catalog);
	return 0;
}

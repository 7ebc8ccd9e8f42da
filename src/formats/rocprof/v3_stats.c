/* rocprofv3's statistics, as CSV and as a table for people. */
#include <inttypes.h>
#include <math.h>

#include "base/csv_writer.h"
#include "base/table.h"
#include "formats/rocprof/v3.h"

#define SUMMARY_NAME_COLUMNS 48

const char *const gt_v3_domain_titles[GT_DOMAIN_COUNT] = {"KERNEL_DISPATCH", "HIP_API", "HSA_API",
							  "MEMORY_COPY", "MARKER_API"};

struct visit {
	enum gt_domain domain;
	struct gt_totals *totals;
	const char *as_name;
};

static void add_span(void *context, const struct gt_span *span)
{
	const struct visit *visit = context;

	if (gt_span_domain(span) != visit->domain || span->duration_ns < 0)
		return;

	GT_AUTO_FREE char *name = visit->domain == GT_DOMAIN_COPY
					  ? gt_format("MEMORY_COPY_%s", gt_copy_direction(span))
					  : gt_strdup(span->name);

	gt_totals_add_time(visit->totals, visit->as_name ? visit->as_name : name,
			   span->duration_ns);
}

static int add_domain(struct gt_totals *totals, const struct gt_rocprof_rows *source,
		      enum gt_domain domain, const char *as_name)
{
	struct visit visit = {.domain = domain, .totals = totals, .as_name = as_name};

	return domain == GT_DOMAIN_KERNEL ? gt_totals_add_kernels(totals, source, false, as_name)
					  : gt_rocprof_spans(source, add_span, &visit);
}

static gt_number deviation(const struct gt_total *total)
{
	return total->count > 1 ? sqrtl(fmaxl(total->squares, 0) / (gt_number)(total->count - 1))
				: 0;
}

/* Releases the totals. */
static int64_t put_totals(FILE *out, struct gt_totals *totals, int failed)
{
	int64_t rows = (int64_t)totals->count;

	gt_totals_sort(totals);
	gt_v3_put_header(out, "Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev");
	GT_EACH(total, *totals) {
		gt_number share = totals->ns ? 100 * total->ns / totals->ns : 0;
		gt_number calls = (gt_number)total->count;

		gt_put_quoted(out, total->name);
		fprintf(out, ",%" PRId64 ",%.0Lf", total->count, total->ns);
		gt_v3_put_double(out, total->ns / calls, 0.01L);
		fprintf(out, share >= 1 ? ",%.2Lf" : share > 0.01L ? ",%.4Lf" : ",%.3Le", share);
		fprintf(out, ",%" PRId64 ",%" PRId64, total->shortest_ns, total->longest_ns);
		gt_v3_put_double(out, deviation(total), 0.01L);
		fputc('\n', out);
	}
	gt_totals_free(totals);
	return failed ? -1 : rows;
}

int64_t gt_v3_write_stats(FILE *out, const struct gt_rocprof_rows *source, enum gt_domain domain)
{
	struct gt_totals totals = {0};
	int failed = add_domain(&totals, source, domain, NULL);

	return put_totals(out, &totals, failed);
}

int64_t gt_v3_write_domain_stats(FILE *out, const struct gt_rocprof_rows *source,
				 const bool *wanted)
{
	struct gt_totals totals = {0};
	int failed = 0;

	for (enum gt_domain domain = 0; domain < GT_DOMAIN_COUNT && !failed; domain++)
		failed = wanted[domain] &&
			 add_domain(&totals, source, domain, gt_v3_domain_titles[domain]);
	return put_totals(out, &totals, failed);
}

static void put_summary_row(struct gt_table *table, const struct gt_total *total,
			    enum gt_domain domain, gt_number all_ns, gt_number unit_ns)
{
	GT_AUTO_FREE char *name = gt_fit(total->name, SUMMARY_NAME_COLUMNS);
	const gt_number times[] = {total->ns, total->ns / (gt_number)total->count,
				   (gt_number)total->shortest_ns, (gt_number)total->longest_ns,
				   deviation(total)};
	struct gt_label cells[GT_COUNT(times)] = {0}, share;

	for (size_t i = 0; i < GT_COUNT(times); i++)
		snprintf(cells[i].text, sizeof(cells[i].text), "%.*Lf", unit_ns > 1 ? 6 : 0,
			 times[i] / unit_ns);
	snprintf(share.text, sizeof(share.text), "%.2Lf", all_ns ? 100 * total->ns / all_ns : 0);
	GT_TABLE_ROW(table, GT_PLAIN, name, gt_v3_domain_titles[domain],
		     gt_exact(total->count).text, cells[0].text, cells[1].text, share.text,
		     cells[2].text, cells[3].text, cells[4].text, "");
}

int gt_v3_put_summary(FILE *out, const struct gt_rocprof_rows *source, const bool *wanted,
		      const struct gt_v3_unit *unit)
{
	const struct gt_style style = gt_style_for(out);
	struct gt_totals totals[GT_DOMAIN_COUNT] = {0};
	GT_AUTO_STRINGS struct gt_strings headings = {0};
	gt_number all_ns = 0;
	int failed = 0;

	gt_strings_split(&headings, "DURATION AVERAGE MIN MAX", " ");
	GT_EACH(heading, headings) {
		GT_AUTO_FREE char *bare = *heading;

		*heading = gt_format("%s (%s)", bare, unit->name);
	}
	for (enum gt_domain domain = 0; domain < GT_DOMAIN_COUNT && !failed; domain++) {
		failed = wanted[domain] && add_domain(&totals[domain], source, domain, NULL);
		gt_totals_sort(&totals[domain]);
		all_ns += totals[domain].ns;
	}
	for (struct gt_table table = gt_table_make(out, &style, "<<"); gt_table_pass(&table);) {
		GT_TABLE_ROW(&table, GT_PLAIN, "NAME", "DOMAIN", "CALLS", headings.items[0],
			     headings.items[1], "PERCENT (INC)", headings.items[2],
			     headings.items[3], "STDDEV", "");
		for (enum gt_domain domain = 0; domain < GT_DOMAIN_COUNT; domain++)
			GT_EACH(total, totals[domain])
				put_summary_row(&table, total, domain, all_ns, unit->ns);
	}
	for (enum gt_domain domain = 0; domain < GT_DOMAIN_COUNT; domain++)
		gt_totals_free(&totals[domain]);
	return failed ? -1 : 0;
}

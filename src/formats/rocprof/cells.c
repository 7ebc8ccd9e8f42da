/* The small parts that all of rocprof's files share. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/imported.h"
#include "formats/rocprof/rows.h"

int64_t gt_rocprof_agent(const struct gt_rocprof_rows *source, const struct gt_device *device)
{
	const char *node = gt_pairs_get(&device->properties, "kfd_node");
	int64_t number;

	/* AMD's files number the agents so already. */
	if (source->agents_by_type ||
	    (gt_pairs_get(&source->file->run.settings, GT_SETTING_IMPORTED) &&
	     gt_same(device->vendor, "amd")))
		return device->index;
	return node && gt_parse_count(node, &number) == 0 ? number : device->index + 1;
}

struct gt_rocprof_rows gt_rocprof_of_summary(const struct gt_summary *summary,
					     struct gt_counter_file *columns)
{
	*columns = (struct gt_counter_file){0};

	struct gt_job *job = GT_PUSH(columns->jobs);

	GT_EACH(column, summary->columns)
		if (!gt_same(column->name, GT_TIME_COUNTER))
			*GT_PUSH(job->counters) = (struct gt_listed_counter){
				gt_strdup(column->name), gt_strdup(column->name), GT_UNKNOWN, 0};
	return (struct gt_rocprof_rows){.file = summary->file,
					.job = job,
					.include = summary->view->kernel,
					.devices = summary->view->devices};
}

bool gt_rocprof_has_counters(const struct gt_summary *summary, const struct gt_job *columns)
{
	bool asked = summary->view->metrics.count;

	GT_EACH(counter, summary->run->counters)
		asked |= !gt_same(counter->name, GT_TIME_COUNTER);
	return asked && columns->counters.count;
}

const char *gt_rocprof_state(const struct gt_run *run, const struct gt_device *device)
{
	enum gt_state state = GT_MEASURED;

	for (size_t source = 0; source < run->sources.count; source++) {
		const struct gt_caveat *caveat =
			gt_run_find_caveat(run, source, GT_UNKNOWN, NULL, false);

		if (caveat && caveat->state > state && caveat->state <= GT_SIMULATED &&
		    (!device || device == gt_source_device(run, source)))
			state = caveat->state;
	}
	return state == GT_MEASURED ? NULL : gt_state_names[state];
}

char *gt_rocprof_bare_name(const char *name)
{
	size_t start = 0, end = strlen(name);

	for (int depth = 0; end && (depth || strchr(")>] ", name[end - 1])); end--)
		depth += (strchr(")>]", name[end - 1]) != NULL) -
			 (strchr("(<[", name[end - 1]) != NULL);
	for (size_t i = 0; i < end; i++)
		start = strchr(" :", name[i]) ? i + 1 : start;
	return start < end ? gt_strndup(name + start, end - start) : gt_strdup(name);
}

int gt_iterations_parse(struct gt_iterations *iterations, const char *text)
{
	for (const char *at = text; *(at += strspn(at, "[], \t"));) {
		char *end = (char *)at;
		int64_t first = isdigit((unsigned char)*at) ? strtoll(at, &end, 10) : 0,
			last = first;

		end += strspn(end, " ");
		if (*end == '-')
			last = strtoll(end + 1, &end, 10);
		if (first < 1 || last < first)
			return gt_fail("'%s' is not a list of launches such as [1,3,[8-12]], which "
				       "count from 1",
				       text);
		*GT_PUSH(iterations->spans) = (struct gt_iteration_span){first, last};
		at = end;
	}
	return 0;
}

void gt_put_cell(FILE *out, int64_t number)
{
	if (number == GT_UNKNOWN)
		fputc(',', out);
	else
		fprintf(out, ",%" PRId64, number);
}

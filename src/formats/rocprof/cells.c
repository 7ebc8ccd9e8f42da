/* The small parts that all of rocprof's files share. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "formats/rocprof/rows.h"

int64_t gt_rocprof_agent(const struct gt_rocprof_rows *source, const struct gt_device *device)
{
	const char *node = gt_pairs_get(&device->properties, "kfd_node");
	int64_t number;

	if (source->agents_by_type)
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

#include "cli/rocprof/v3_flags.h"

#include <string.h>

const struct gt_refusal gt_v3_refusals[] = {
	{"--pid", "gputally starts the program; `gputally watch` shows a GPU that is in use"},
	{"--attach", "gputally starts the program; `gputally watch` shows a GPU that is in use"},
	{"-p*", "gputally starts the program; `gputally watch` shows a GPU that is in use"},
	{0},
};

/* A name that ends in = takes values, and any other a yes or a no. */
static const struct {
	const char *names;
	const char *lack; /* NULL where the flag could change nothing here */
} passed_over[] = {
	{"scratch-memory-trace memory-allocation-trace",
	 "allocations appear only as calls, with --hip-trace"},
	{"rccl-trace rocshmem-trace rocdecode-trace rocjpeg-trace hipfile-trace kokkos-trace "
	 "ompt-trace=",
	 "that library's calls are not traced; its kernels are, with --kernel-trace"},
	{"hip-compiler-trace", "the calls that the compiler adds are not traced"},
	{"hip-graph-trace hip-event-trace",
	 "graphs and events appear only as calls, with --hip-trace"},
	{"hsa-image-trace hsa-finalizer-trace",
	 "of HSA, only the core and AMD's extension are traced"},
	{"kfd-trace kfd-page-migration-trace kfd-page-mapping-trace kfd-queue-trace "
	 "kfd-dropped-events-trace",
	 "the driver's events are not traced"},
	{"advanced-thread-trace att", "there is no thread trace"},
	{"pc-sampling-method=", "program counters are not sampled"},
	{"benchmark-mode=", "rocprofv3's own cost is not measured"},
	{"sdk-version= sdk-soversion=",
	 "the SDK that fits the program's ROCm is used; --rocm-root names another"},
	{"att-library-path= att-target-cu= att-simd-select= att-consecutive-kernels= "
	 "att-buffer-size= "
	 "att-shader-engine-mask= att-gpu-index= att-perfcounters= att-perfcounter-ctrl= "
	 "att-perfcounter-target-only att-activity= att-serialize-all",
	 NULL},
	{"pc-sampling-beta-enabled pc-sampling-unit= pc-sampling-interval= spm-beta-enabled "
	 "spm-sample-interval= spm-sample-interval-unit= kernel-replay-beta-enabled "
	 "range-replay-beta-enabled pmc-group-interval=",
	 NULL},
	{"perfetto-backend= perfetto-buffer-size= perfetto-buffer-fill-policy= "
	 "perfetto-shmem-size-hint= group-by-queue",
	 NULL},
	{"attach-duration-msec= attach-children attach-sync-output", NULL},
	{"disable-signal-handlers process-sync suppress-marker-preload readlink realpath", NULL},
};

int gt_v3_truth(const char *text)
{
	static const char *const words[] = {"no", "yes", "false", "true", "off", "on",
					    "0",  "1",   "n",     "y",    "f",   "t"};

	for (size_t i = 0; i < GT_COUNT(words); i++)
		if (!strcasecmp(text, words[i]))
			return (int)(i % 2);
	return -1;
}

/* Its row of the table, or -1. */
static int find_passed_over(const char *flag, bool *takes_values)
{
	for (size_t row = 0; row < GT_COUNT(passed_over) && gt_starts_with(flag, "--"); row++) {
		GT_AUTO_STRINGS struct gt_strings names = {0};
		GT_AUTO_FREE char *with_values = gt_format("%s=", flag + 2);

		gt_strings_split(&names, passed_over[row].names, " ");
		*takes_values = gt_strings_find(&names, with_values) >= 0;
		if (*takes_values || gt_strings_find(&names, flag + 2) >= 0)
			return (int)row;
	}
	return -1;
}

bool gt_v3_pass_over(const char *flag, struct gt_strings *lacked)
{
	bool takes_values;
	int row = find_passed_over(flag, &takes_values);

	if (row >= 0 && passed_over[row].lack)
		gt_strings_intern(lacked, flag);
	return row >= 0;
}

void gt_v3_tell_lacked(const struct gt_strings *lacked)
{
	bool takes_values;

	GT_EACH(flag, *lacked)
		gt_say("warning: %s has no effect: %s", *flag,
		       passed_over[find_passed_over(*flag, &takes_values)].lack);
}

struct tidying {
	const struct gt_command *command;
	char **next, **end;
	void *settings;
	struct gt_strings *words, *lacked;
};

static const struct gt_option *find_option(const struct tidying *tidying, const char *flag,
					   size_t *offset)
{
	for (const struct gt_option_set *set = tidying->command->options; set->options; set++)
		for (const struct gt_option *option = set->options; option->name; option++) {
			*offset = set->offset + option->offset;
			if (gt_starts_with(flag, "--")
				    ? gt_same(flag + 2, option->name)
				    : option->letter && flag[1] == option->letter && !flag[2])
				return option;
		}
	return NULL;
}

static const char *take_truth(struct tidying *tidying)
{
	return tidying->next < tidying->end && gt_v3_truth(*tidying->next) >= 0 ? *tidying->next++
										: NULL;
}

static char *take_values(struct tidying *tidying)
{
	struct gt_text values = {0};

	while (tidying->next < tidying->end && **tidying->next != '-')
		gt_text_add(&values, "%s%s", values.length ? "," : "", *tidying->next++);
	return gt_text_take(&values);
}

static void pass_over(struct tidying *tidying, const char *flag, const char *value,
		      bool takes_values)
{
	GT_AUTO_FREE char *values = !value && takes_values ? take_values(tidying) : NULL;

	if (!value)
		value = values ? values : take_truth(tidying);
	if (!value || gt_v3_truth(value))
		gt_v3_pass_over(flag, tidying->lacked);
}

static int tidy_flag(struct tidying *tidying, const char *word)
{
	GT_AUTO_FREE char *flag = gt_strndup(word, strcspn(word, "="));
	const char *value = word[strlen(flag)] ? word + strlen(flag) + 1 : NULL;
	size_t offset;
	const struct gt_option *option = find_option(tidying, flag, &offset);
	bool takes_values;

	if (!option && find_passed_over(flag, &takes_values) >= 0) {
		pass_over(tidying, flag, value, takes_values);
		return 0;
	}
	if (option && !option->argument && (value || (value = take_truth(tidying))))
		return option->read == gt_read_flag && !gt_v3_truth(value) ? 0
		       : option->read((char *)tidying->settings + offset, value)
			       ? gt_fail("%s: %s", flag, gt_error())
			       : 0;
	gt_strings_add(tidying->words, word);
	if (!option || !option->argument || value)
		return 0;
	if (gt_ends_with(option->argument, "..."))
		*GT_PUSH(*tidying->words) = take_values(tidying);
	else if (tidying->next < tidying->end)
		gt_strings_add(tidying->words, *tidying->next++);
	return 0;
}

int gt_v3_tidy(const struct gt_command *command, int count, char **arguments, void *settings,
	       struct gt_strings *words, struct gt_strings *lacked)
{
	struct tidying tidying = {command,  arguments + 1, arguments + count,
				  settings, words,         lacked};

	gt_strings_add(words, arguments[0]);
	while (tidying.next < tidying.end && **tidying.next == '-' && !gt_same(*tidying.next, "--"))
		if (tidy_flag(&tidying, *tidying.next++))
			return -1;
	while (tidying.next < tidying.end)
		gt_strings_add(words, *tidying.next++);
	return 0;
}

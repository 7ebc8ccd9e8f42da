#include "formats/rocprof/counter_file.h"

#include <ctype.h>
#include <string.h>

#include "base/decode.h"
#include "base/yaml.h"
#include "metrics/instances.h"
#include "metrics/tags.h"

#define BLANKS " \t\n"
#define SEPARATORS BLANKS ",;\""
#define DEVICE_QUALIFIER ":device="
#define MOST_JOB_KEYS 256

static char *trimmed(char *text)
{
	text += strspn(text, BLANKS);
	for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]);)
		text[--length] = '\0';
	return text;
}

static int add_job(struct gt_counter_file *file, const char *path, size_t line)
{
	if (file->jobs.count == GT_MOST_FILE_JOBS)
		return gt_fail("%s:%zu: a file may have %d passes at most", path, line,
			       GT_MOST_FILE_JOBS);
	GT_PUSH(file->jobs)->line = line;
	return 0;
}

/* The accumulator adds up whatever stands before it. */
static char *metric_of(const struct gt_job *job, const char *name)
{
	bool fine = gt_same(name, "SQ_ACCUM_PREV_HIRES");
	const char *before =
		job->counters.count ? job->counters.items[job->counters.count - 1].name : "";

	if ((!fine && !gt_same(name, "SQ_ACCUM_PREV")) || !gt_starts_with(before, "SQ") ||
	    strpbrk(before, "[(:") || strstr(before, "_ACCUM"))
		return gt_strdup(name);
	return gt_format("accumulate(%s,%s)", before, fine ? "HIGH_RES" : "LOW_RES");
}

static int add_word(struct gt_counter_file *file, char *word, const char *path, size_t line)
{
	struct gt_job *job = &file->jobs.items[file->jobs.count - 1];
	char *qualifier = strstr(word, DEVICE_QUALIFIER);
	struct gt_strings names = {0};
	int64_t device = GT_UNKNOWN;

	if (qualifier && gt_parse_count(qualifier + strlen(DEVICE_QUALIFIER), &device))
		return gt_fail("%s:%zu: %s: %s", path, line, word, gt_error());
	if (qualifier)
		*qualifier = '\0';
	if (!isalpha((unsigned char)*word) && *word != '_')
		return gt_fail("%s:%zu: '%s' is not the name of a counter", path, line, word);
	gt_instances_spell_out(&names, word);
	GT_EACH(name, names) {
		char *metric = metric_of(job, *name);

		*GT_PUSH(job->counters) =
			(struct gt_listed_counter){gt_strdup(*name), metric, device, line};
	}
	file->counter_count += names.count;
	gt_strings_free(&names);
	if (file->counter_count > GT_MOST_FILE_COUNTERS)
		return gt_fail("%s:%zu: a file may name %d counters at most", path, line,
			       GT_MOST_FILE_COUNTERS);
	return 0;
}

int gt_counter_file_add(struct gt_counter_file *file, const char *text, const char *path,
			size_t line)
{
	int failed = file->jobs.count ? 0 : add_job(file, path, line);

	while (!failed && *(text += strspn(text, SEPARATORS))) {
		size_t length = 0;

		for (int depth = 0;
		     text[length] && (depth > 0 || !strchr(SEPARATORS, text[length])); length++)
			depth += (text[length] == '(') - (text[length] == ')');

		GT_AUTO_FREE char *word = gt_strndup(text, length);

		failed = add_word(file, word, path, line);
		text += length;
	}
	return failed;
}

/* The last of each holds, and an empty one filters nothing. */
static int set_filter(struct gt_counter_file *file, const char *key, const char *text,
		      const char *path, size_t line)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};
	int64_t number;
	int failed = 0;

	gt_strings_split(&words, text, SEPARATORS);

	GT_AUTO_FREE char *value = gt_strings_join(&words, gt_same(key, "range") ? "" : " ");

	if (gt_same(key, "range") && *value)
		failed = gt_counter_file_range(value, &number, &number);
	GT_EACH(word, words)
		if (!failed && gt_same(key, "gpu"))
			failed = gt_parse_count(*word, &number);
	if (*value || gt_pairs_get(&file->filters, key))
		gt_pairs_set(&file->filters, key, value);
	return failed ? gt_fail("%s:%zu: %s: %s", path, line, key, gt_error()) : 0;
}

static int read_line(struct gt_counter_file *file, char *line, const char *path, size_t number)
{
	static const char *const filters[] = {"range", "gpu", "kernel", "hip", "hsa"};
	char *colon = strchr(line, ':');

	if (!colon)
		return gt_counter_file_add(file, line, path, number);

	char *written = gt_strndup(line, (size_t)(colon - line)), *key = trimmed(written);
	/* SQ:4 and SQ_WAVES:device=1 are names, in a plain list. */
	bool is_name = gt_starts_with(colon, DEVICE_QUALIFIER) ||
		       (isupper((unsigned char)*key) && isdigit((unsigned char)colon[1]));
	int failed;

	gt_lowercase(key);
	if (gt_same(key, "pmc"))
		failed = add_job(file, path, number) ||
			 gt_counter_file_add(file, colon + 1, path, number);
	else if (gt_word_index(filters, GT_COUNT(filters), key) >= 0)
		failed = set_filter(file, key, colon + 1, path, number);
	else if (is_name)
		failed = gt_counter_file_add(file, line, path, number);
	else
		failed = gt_fail(
			"%s:%zu: unknown key '%s'; a line starts with pmc:, kernel:, range: "
			"or gpu:",
			path, number, key);
	free(written);
	return failed ? -1 : 0;
}

static int read_lines(struct gt_counter_file *file, char *text, const char *path)
{
	size_t number = 1;

	for (char *line; (line = strsep(&text, "\n")); number++) {
		line = trimmed(strsep(&line, "#"));
		if (*line && read_line(file, line, path, number))
			return -1;
	}
	return 0;
}

static int read_tag(struct gt_counter_file *file, const struct gt_tags *tags)
{
	static const char *const filters[][2] = {
		{"range", "range"}, {"gpu_index", "gpu"}, {"kernel", "kernel"}};
	const char *names = gt_pairs_get(&tags->attributes, "name");

	if (gt_same(tags->name, "trace") && names)
		gt_pairs_set(&file->filters, "trace", names);
	if (!gt_same(tags->name, "metric"))
		return 0;
	for (size_t i = 0; i < GT_COUNT(filters); i++) {
		const char *value = gt_pairs_get(&tags->attributes, filters[i][0]);

		if (value && set_filter(file, filters[i][1], value, tags->path, tags->tag_line))
			return -1;
	}
	return names ? gt_counter_file_add(file, names, tags->path, tags->tag_line) : 0;
}

static int read_tags(struct gt_counter_file *file, const char *text, const char *path)
{
	GT_AUTO(gt_tags_free) struct gt_tags tags = {.at = text, .path = path, .line = 1};
	int result;

	while ((result = gt_tags_next(&tags)) > 0 && (result = read_tag(file, &tags)) == 0)
		;
	return result;
}

/* A name, a list of names, or for pmc_groups a list of lists. */
static int add_names(struct gt_counter_file *file, const struct gt_yaml *node, const char *path)
{
	if (node->kind == GT_YAML_MAP)
		return gt_fail("%s:%zu: expected a list of counters' names", path, node->line);
	GT_EACH(item, node->children)
		if (add_names(file, item, path))
			return -1;
	return node->text ? gt_counter_file_add(file, node->text, path, node->line) : 0;
}

static void flatten(struct gt_text *text, const struct gt_yaml *node)
{
	if (node->text)
		gt_text_add(text, "%s%s", text->length ? "," : "", node->text);
	GT_EACH(item, node->children)
		flatten(text, item);
}

static int read_job(struct gt_counter_file *file, const struct gt_yaml *job, const char *path)
{
	if (job->kind != GT_YAML_MAP || job->children.count > MOST_JOB_KEYS)
		return gt_fail("%s:%zu: a job is a map of up to %d keys, such as `pmc: [SQ_WAVES]`",
			       path, job->line, MOST_JOB_KEYS);
	if (add_job(file, path, job->line))
		return -1;
	GT_EACH(field, job->children) {
		struct gt_text value = {0};

		if (gt_same(field->key, "pmc") || gt_same(field->key, "pmc_groups")) {
			if (add_names(file, field, path))
				return -1;
			continue;
		}
		flatten(&value, field);
		if (value.length)
			gt_pairs_set(&file->jobs.items[file->jobs.count - 1].options, field->key,
				     value.data);
		free(value.data);
	}
	return 0;
}

static int read_jobs(struct gt_counter_file *file, char *text, const char *path)
{
	struct gt_yaml root;

	/* JSON is YAML, but for the tabs that may indent it. */
	for (char *tab = text; text[strspn(text, BLANKS)] == '{' && (tab = strchr(tab, '\t'));)
		*tab = ' ';
	if (gt_yaml_parse(&root, text, strlen(text), path))
		return -1;

	const struct gt_yaml *jobs = gt_yaml_child(&root, "jobs");
	int failed = jobs && jobs->kind == GT_YAML_LIST
			     ? 0
			     : gt_fail("%s:%zu: expected `jobs`, a list of maps with `pmc`", path,
				       jobs ? jobs->line : 1);

	file->structured = true;
	for (size_t i = 0; !failed && i < jobs->children.count; i++)
		failed = read_job(file, &jobs->children.items[i], path);
	gt_yaml_free(&root);
	return failed;
}

static bool is_structured(const char *text)
{
	for (const char *line = text; *(line += strspn(line, BLANKS)); line += strcspn(line, "\n"))
		if (strchr("{[", *line) || gt_starts_with(line, "---") ||
		    (gt_starts_with(line, "jobs") && line[4 + strspn(line + 4, " ")] == ':'))
			return true;
	return false;
}

int gt_counter_file_read(struct gt_counter_file *file, const char *path)
{
	GT_AUTO_FREE char *text = gt_typed_read(path);

	*file = (struct gt_counter_file){0};
	if (!text)
		return -1;

	int failed = gt_tags_start(text)   ? read_tags(file, text, path)
		     : is_structured(text) ? read_jobs(file, text, path)
					   : read_lines(file, text, path);

	GT_EACH(filter, file->filters)
		if (!*filter->value) {
			free(filter->value);
			filter->value = NULL;
		}
	if (!failed && !file->jobs.count && !file->filters.count)
		return gt_fail("%s asks for nothing; write a line such as `pmc: SQ_WAVES`", path);
	return failed;
}

void gt_counter_file_free(struct gt_counter_file *file)
{
	GT_EACH(job, file->jobs) {
		GT_EACH(counter, job->counters) {
			free(counter->name);
			free(counter->metric);
		}
		free(job->counters.items);
		gt_pairs_free(&job->options);
	}
	free(file->jobs.items);
	gt_pairs_free(&file->filters);
	*file = (struct gt_counter_file){0};
}

int gt_counter_file_range(const char *text, int64_t *skip, int64_t *count)
{
	char *copy = gt_strdup(text), *rest = copy;
	const char *start = strsep(&rest, ":");
	int64_t first = 0, end = 0;
	bool wrong = (*start && gt_parse_count(start, &first)) ||
		     (rest && *rest && (gt_parse_count(rest, &end) || end <= first));

	*skip = first;
	*count = !rest ? 1 : *rest ? end - first : GT_EVERY_LAUNCH;
	free(copy);
	return wrong ? gt_fail("'%s' is no range; write 3:9 for launches 3 to 8, or 3: or 3", text)
		     : 0;
}

char *gt_counter_file_pattern(const char *parts)
{
	struct gt_text pattern = {0};

	for (const char *at = parts; *at; at++)
		gt_text_add(&pattern, "%s%c", strchr("\\^$.[|()*+?{", *at) ? "\\" : "",
			    *at == ' ' ? '|' : *at);
	return gt_text_take(&pattern);
}

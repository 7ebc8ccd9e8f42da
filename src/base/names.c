#include "base/names.h"

#include <ctype.h>
#include <string.h>

#include "base/shared/symbols.h"
#include "base/text.h"

#define SHORTEST_WRAPPER 8

char *gt_name_demangle(const char *symbol)
{
	char *name = gt_demangle(symbol, true);

	return name ? name : gt_strdup(symbol);
}

static void drop_all(char *name, const char *unwanted)
{
	size_t length = strlen(unwanted);
	char *out = name;

	for (const char *in = name; *in;) {
		if (strncmp(in, unwanted, length) == 0)
			in += length;
		else
			*out++ = *in++;
	}
	*out = '\0';
}

static void drop_parameters(char *name)
{
	size_t length = strlen(name), depth = 0;

	if (!length || name[length - 1] != ')')
		return;
	while (--length) {
		depth += name[length] == ')';
		if (name[length] == '(' && --depth == 0) {
			/* "render (shadows)" is a label, not a function. */
			if (name[length - 1] != ' ')
				name[length] = '\0';
			return;
		}
	}
}

static bool is_word_character(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static void drop_namespaces(char *name)
{
	char *out = name;

	for (const char *in = name; *in;) {
		if (in[0] == ':' && in[1] == ':' && out > name && is_word_character(out[-1])) {
			while (out > name && is_word_character(out[-1]))
				out--;
			in += 2;
		} else {
			*out++ = *in++;
		}
	}
	*out = '\0';
}

/*
 * Frameworks launch many operations through one generic kernel, and name the operation in a
 * template argument. This finds the first word there that looks like such a name.
 */
static char *telling_argument(const char *arguments)
{
	static const char *const generic[] = {
		"unsigned",      "BinaryFunctor",      "AUnaryFunctor",
		"BUnaryFunctor", "ReduceOp",           "func_wrapper_t",
		"BFloat16",      "gpu_kernel_impl",    "gpu_kernel_impl_nocast",
		"operator",      "TensorIteratorBase", "TensorIterator",
		"__nv_bfloat16", "anonymous",          "namespace"};

	while (*arguments) {
		size_t length = 0;

		while (is_word_character(arguments[length]))
			length++;

		char *word = gt_strndup(arguments, length);

		if (length >= 7 && !isdigit((unsigned char)*word) &&
		    !gt_ends_with(word, "Metadata") &&
		    gt_word_index(generic, GT_COUNT(generic), word) < 0)
			return word;
		free(word);
		arguments += length ? length : 1;
	}
	return NULL;
}

static char *without_arguments(char *name, size_t columns)
{
	char *bracket = strchr(name, '<');

	if (!bracket || bracket == name)
		return gt_fit(name, columns);
	*bracket = '\0';

	GT_AUTO_FREE char *word = telling_argument(bracket + 1);
	size_t word_columns = word ? strlen(word) + 2 : 4;

	if (gt_columns(name) + word_columns > columns && gt_ends_with(name, "_kernel"))
		name[strlen(name) - strlen("_kernel")] = '\0';

	/* A wrapper's own name says least, so it gives way first. */
	size_t room = word_columns + SHORTEST_WRAPPER <= columns ? columns - word_columns : 0;
	GT_AUTO_FREE char *base = gt_fit(name, room ? room : columns);
	GT_AUTO_FREE char *joined =
		room || !word ? gt_format("%s<%s>", base, gt_or(word, "..")) : gt_strdup(word);

	return gt_fit(joined, columns);
}

char *gt_name_shorten(const char *name, size_t columns)
{
	char *text = gt_printable(gt_starts_with(name, "void ") ? name + strlen("void ") : name);

	drop_all(text, "(anonymous namespace)::");
	drop_parameters(text);
	if (gt_columns(text) > columns)
		drop_namespaces(text);
	if (gt_columns(text) <= columns)
		return text;

	char *shorter = without_arguments(text, columns);

	free(text);
	return shorter;
}

char *gt_symbol_shorten(const char *symbol, size_t columns)
{
	char *name = gt_name_demangle(symbol), *brief = gt_name_shorten(name, columns);

	free(name);
	return brief;
}

int gt_pattern_compile(regex_t *pattern, const char *text)
{
	char cause[128];
	int failed = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);

	if (!failed)
		return 0;
	regerror(failed, pattern, cause, sizeof(cause));
	return gt_fail("'%s': %s; it takes an extended regular expression, as grep -E does", text,
		       cause);
}

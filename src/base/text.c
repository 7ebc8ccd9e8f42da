#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void reserve(struct gt_text *text, size_t more)
{
	if (text->data && text->length + more < text->capacity)
		return;
	text->capacity = 2 * (text->length + more) + 16;
	text->data = gt_realloc(text->data, text->capacity, 1);
}

void gt_text_append(struct gt_text *text, const char *data, size_t length)
{
	reserve(text, length);
	memcpy(text->data + text->length, data, length);
	text->length += length;
	text->data[text->length] = '\0';
}

__attribute__((format(printf, 2, 0))) static void
add_formatted(struct gt_text *text, const char *format, va_list arguments)
{
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(NULL, 0, format, arguments);
	if (length >= 0) {
		reserve(text, (size_t)length);
		vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
		text->length += (size_t)length;
	}
	va_end(again);
}

void gt_text_add(struct gt_text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_formatted(text, format, arguments);
	va_end(arguments);
}

char *gt_text_take(struct gt_text *text)
{
	char *data = text->data ? text->data : gt_alloc(1, 1);

	*text = (struct gt_text){0};
	return data;
}

char *gt_format(const char *format, ...)
{
	struct gt_text text = {0};
	va_list arguments;

	va_start(arguments, format);
	add_formatted(&text, format, arguments);
	va_end(arguments);
	return gt_text_take(&text);
}

void gt_strings_add(struct gt_strings *list, const char *text)
{
	*GT_PUSH(*list) = gt_strdup(text);
}

size_t gt_strings_intern(struct gt_strings *list, const char *text)
{
	ptrdiff_t position = gt_strings_find(list, text);

	if (position >= 0)
		return (size_t)position;
	gt_strings_add(list, text);
	return list->count - 1;
}

ptrdiff_t gt_strings_find(const struct gt_strings *list, const char *text)
{
	return gt_word_index((const char *const *)list->items, list->count, text);
}

void gt_strings_split(struct gt_strings *list, const char *text, const char *separators)
{
	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);

		*GT_PUSH(*list) = gt_strndup(text, length);
		text += length;
	}
}

char *gt_strings_join(const struct gt_strings *list, const char *separator)
{
	struct gt_text text = {0};

	for (size_t i = 0; i < list->count; i++)
		gt_text_add(&text, "%s%s", i ? separator : "", list->items[i]);
	return gt_text_take(&text);
}

void gt_strings_free(struct gt_strings *list)
{
	GT_EACH(item, *list)
		free(*item);
	free(list->items);
	*list = (struct gt_strings){0};
}

bool gt_same(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool gt_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool gt_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

void gt_lowercase(char *text)
{
	for (; *text; text++)
		*text = (char)tolower((unsigned char)*text);
}

int gt_word_index(const char *const *words, size_t count, const char *word)
{
	for (size_t i = 0; i < count; i++)
		if (word && gt_same(words[i], word))
			return (int)i;
	return -1;
}

void gt_set_text(char **field, const char *text)
{
	char *copy = gt_strdup(text);

	free(*field);
	*field = copy;
}

void gt_strings_extend(struct gt_strings *list, const struct gt_strings *more)
{
	GT_EACH(text, *more)
		gt_strings_intern(list, *text);
}

struct gt_strings gt_strings_copy(const struct gt_strings *list)
{
	struct gt_strings copy = {0};

	GT_EACH(text, *list)
		gt_strings_add(&copy, *text);
	return copy;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void gt_strings_sort(struct gt_strings *list)
{
	GT_SORT(*list, by_text);
}

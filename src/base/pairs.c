#include "base/pairs.h"

#include <math.h>
#include <string.h>

void gt_pairs_set(struct gt_pairs *pairs, const char *key, const char *value)
{
	char *copy = gt_strdup(value);

	GT_EACH(pair, *pairs) {
		if (strcmp(pair->key, key) == 0) {
			free(pair->value);
			pair->value = copy;
			return;
		}
	}
	*GT_PUSH(*pairs) = (struct gt_pair){gt_strdup(key), copy};
}

const char *gt_pairs_get(const struct gt_pairs *pairs, const char *key)
{
	GT_EACH(pair, *pairs)
		if (strcmp(pair->key, key) == 0)
			return pair->value;
	return NULL;
}

void gt_pairs_free(struct gt_pairs *pairs)
{
	GT_EACH(pair, *pairs) {
		free(pair->key);
		free(pair->value);
	}
	free(pairs->items);
	*pairs = (struct gt_pairs){0};
}

void gt_pairs_merge(struct gt_pairs *to, const struct gt_pairs *from, bool keep)
{
	GT_EACH(pair, *from)
		if (!keep || !gt_pairs_get(to, pair->key))
			gt_pairs_set(to, pair->key, pair->value);
}

gt_number gt_pairs_number(const struct gt_pairs *pairs, const char *key)
{
	const char *text = gt_pairs_get(pairs, key);
	char *end = NULL;
	gt_number value = text ? strtold(text, &end) : NAN;

	return isfinite(value) && end != text && !*end ? value : NAN;
}

void gt_pairs_set_number(struct gt_pairs *pairs, const char *key, gt_number value)
{
	gt_pairs_set(pairs, key, gt_exact(value).text);
}

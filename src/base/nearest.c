#include "base/nearest.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

#define LONGEST_NAME 200

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Edits between two names, ignoring case. Swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][LONGEST_NAME + 1] = {{0}};

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			bool differs = tolower((unsigned char)a[i - 1]) !=
				       tolower((unsigned char)b[j - 1]);

			row[j] = smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + differs);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = smaller(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

/* SIZE_MAX when the name is too far off to mention. */
static size_t distance_to(const char *wanted, const char *name)
{
	size_t wanted_length = strlen(wanted), length = strlen(name);
	size_t allowed = 1 + wanted_length / 3;

	if (wanted_length > LONGEST_NAME || length > LONGEST_NAME)
		return SIZE_MAX;

	size_t distance = edit_distance(wanted, wanted_length, name, length);

	if (distance <= allowed)
		return distance;
	return wanted_length >= 2 && strcasestr(name, wanted) ? distance : SIZE_MAX;
}

static void keep(struct gt_nearest *nearest, const char *name, size_t distance)
{
	size_t place = 0;

	if (distance == SIZE_MAX ||
	    gt_word_index((const char *const *)nearest->names, GT_NEAREST_KEPT, name) >= 0)
		return;
	while (place < GT_NEAREST_KEPT && nearest->names[place] &&
	       nearest->distances[place] <= distance)
		place++;
	if (place == GT_NEAREST_KEPT)
		return;
	free(nearest->names[GT_NEAREST_KEPT - 1]);
	for (size_t i = GT_NEAREST_KEPT - 1; i > place; i--) {
		nearest->names[i] = nearest->names[i - 1];
		nearest->distances[i] = nearest->distances[i - 1];
	}
	nearest->names[place] = gt_strdup(name);
	nearest->distances[place] = distance;
}

void gt_nearest_offer(struct gt_nearest *nearest, const char *name)
{
	keep(nearest, name, distance_to(nearest->wanted, name));
}

void gt_nearest_prefer(struct gt_nearest *nearest, const char *name)
{
	keep(nearest, name, 0);
}

char *gt_nearest_take(struct gt_nearest *nearest)
{
	struct gt_text text = {0};

	for (size_t i = 0; i < GT_NEAREST_KEPT && nearest->names[i]; i++) {
		bool last = i + 1 == GT_NEAREST_KEPT || !nearest->names[i + 1];

		gt_text_add(&text, "%s%s", !i ? "" : last ? " or " : ", ", nearest->names[i]);
		free(nearest->names[i]);
		nearest->names[i] = NULL;
	}
	return text.data;
}

#include "sampling/fit.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "core/memory.h"

/* An equation with more terms says little about any, and its cost is their square. */
#define MOST_TERMS 64
#define MOST_LINKS ((size_t)2 << 20)
#define MOST_SWEEPS 60
#define WORK_FOR_A_SOLUTION 4000000
/* The pull towards an even split, which decides where the equations cannot. */
#define RIDGE 1e-3

struct link {
	size_t unknown;
	double product;
};

struct row {
	GT_ARRAY(struct link) links; /* in order of unknown */
	double square, even_weight;
	double *solution, *right, *even; /* one block, of `width` each */
	bool touched;
};

struct gt_fit {
	size_t width, link_count;
	GT_ARRAY(struct row) rows;
	GT_ARRAY(size_t) touched;
};

struct gt_fit *gt_fit_open(size_t width)
{
	struct gt_fit *fit = gt_alloc(1, sizeof(*fit));

	fit->width = width;
	return fit;
}

static struct row *touch(struct gt_fit *fit, size_t unknown)
{
	while (fit->rows.count <= unknown)
		(void)GT_PUSH(fit->rows);

	struct row *row = &fit->rows.items[unknown];

	if (!row->solution) {
		row->solution = gt_alloc(3 * fit->width, sizeof(double));
		row->right = row->solution + fit->width;
		row->even = row->right + fit->width;
		row->solution[0] = NAN;
	}
	if (!row->touched)
		*GT_PUSH(fit->touched) = unknown;
	row->touched = true;
	return row;
}

static void add_link(struct gt_fit *fit, struct row *row, size_t unknown, double product)
{
	size_t low = 0, high = row->links.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (row->links.items[middle].unknown < unknown)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == row->links.count || row->links.items[low].unknown != unknown) {
		(void)GT_PUSH(row->links);
		memmove(&row->links.items[low + 1], &row->links.items[low],
			(row->links.count - 1 - low) * sizeof(struct link));
		row->links.items[low] = (struct link){unknown, 0};
		fit->link_count++;
	}
	row->links.items[low].product += product;
}

void gt_fit_add(struct gt_fit *fit, const struct gt_term *terms, size_t count, const double *values,
		double weight)
{
	bool usable = count == 1 || (count <= MOST_TERMS && fit->link_count < MOST_LINKS);
	double all_factors = 0;

	for (size_t i = 0; i < count; i++)
		all_factors += terms[i].factor;
	for (size_t i = 0; i < count; i++) {
		struct row *row = touch(fit, terms[i].unknown);
		double scale = weight * terms[i].factor;

		row->even_weight += scale;
		for (size_t side = 0; side < fit->width; side++)
			row->even[side] += scale * values[side] / all_factors;
		if (!usable)
			continue;
		row->square += scale * terms[i].factor;
		for (size_t side = 0; side < fit->width; side++)
			row->right[side] += scale * values[side];
		for (size_t j = 0; j < count; j++)
			if (j != i)
				add_link(fit, row, terms[j].unknown, scale * terms[j].factor);
	}
}

static void split_evenly(const struct gt_fit *fit, const struct row *row)
{
	for (size_t side = 0; side < fit->width; side++)
		row->solution[side] = row->even[side] / row->even_weight;
}

/* One step of coordinate descent: the best value of this unknown while the others stand still. */
static void improve(const struct gt_fit *fit, const struct row *row)
{
	double *best = row->solution, pull = RIDGE * row->square;

	for (size_t side = 0; side < fit->width; side++)
		best[side] = row->right[side] + pull * row->even[side] / row->even_weight;
	GT_EACH(link, row->links) {
		const double *other = fit->rows.items[link->unknown].solution;

		for (size_t side = 0; side < fit->width; side++)
			best[side] -= link->product * other[side];
	}
	for (size_t side = 0; side < fit->width; side++)
		best[side] = best[side] > 0 ? best[side] / (row->square + pull) : 0;
}

void gt_fit_solve(struct gt_fit *fit)
{
	size_t work = 1;

	GT_EACH(unknown, fit->touched) {
		struct row *row = &fit->rows.items[*unknown];

		if (isnan(row->solution[0]) || !row->square)
			split_evenly(fit, row);
		row->touched = false;
		work += row->links.count * fit->width;
	}
	for (size_t sweep = 0; sweep < MOST_SWEEPS && sweep * work < WORK_FOR_A_SOLUTION; sweep++)
		GT_EACH(unknown, fit->touched)
			if (fit->rows.items[*unknown].square)
				improve(fit, &fit->rows.items[*unknown]);
	fit->touched.count = 0;
}

const double *gt_fit_solution(const struct gt_fit *fit, size_t unknown)
{
	return fit->rows.items[unknown].solution;
}

void gt_fit_close(struct gt_fit *fit)
{
	if (!fit)
		return;
	GT_EACH(row, fit->rows) {
		free(row->links.items);
		free(row->solution);
	}
	free(fit->rows.items);
	free(fit->touched.items);
	free(fit);
}

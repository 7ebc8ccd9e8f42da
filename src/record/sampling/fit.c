#include "record/sampling/fit.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

/* An equation with more terms says little about any, and its cost is their square. */
#define MOST_TERMS 96
#define MOST_PRODUCTS ((size_t)6 << 20)
#define MOST_SWEEPS 300
#define WORK_FOR_A_SOLUTION 50000000
/* The pull towards an even split, which decides where the equations cannot. */
#define RIDGE 1e-3
/* Of a side's usual value. It keeps a value of 0 from weighing without end. */
#define LEAST_VALUE 0.1

struct row {
	GT_ARRAY(size_t) links; /* the other unknowns in its equations, in order */
	double *products;       /* `width` for each link */
	double *solution, *right, *square, *even, *even_weight; /* one block, of `width` each */
	bool touched;
};

struct gt_fit {
	size_t width, link_count;
	GT_ARRAY(struct row) rows;
	GT_ARRAY(size_t) touched;
	double *sums, *weights, size;
};

struct gt_fit *gt_fit_open(size_t width)
{
	struct gt_fit *fit = gt_alloc(1, sizeof(*fit));

	fit->width = width;
	fit->sums = gt_alloc(2 * width, sizeof(double));
	fit->weights = fit->sums + width;
	return fit;
}

static struct row *touch(struct gt_fit *fit, size_t unknown)
{
	while (fit->rows.count <= unknown)
		(void)GT_PUSH(fit->rows);

	struct row *row = &fit->rows.items[unknown];

	if (!row->solution) {
		row->solution = gt_alloc(5 * fit->width, sizeof(double));
		row->right = row->solution + fit->width;
		row->square = row->right + fit->width;
		row->even = row->square + fit->width;
		row->even_weight = row->even + fit->width;
		row->solution[0] = NAN;
	}
	if (!row->touched)
		*GT_PUSH(fit->touched) = unknown;
	row->touched = true;
	return row;
}

static double *products_with(struct gt_fit *fit, struct row *row, size_t unknown)
{
	size_t low = 0, high = row->links.count, bytes = fit->width * sizeof(double);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (row->links.items[middle] < unknown)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == row->links.count || row->links.items[low] != unknown) {
		size_t later = row->links.count - low;

		(void)GT_PUSH(row->links);
		row->products = gt_realloc(row->products, row->links.count, bytes);
		memmove(&row->links.items[low + 1], &row->links.items[low], later * sizeof(size_t));
		memmove(&row->products[(low + 1) * fit->width], &row->products[low * fit->width],
			later * bytes);
		memset(&row->products[low * fit->width], 0, bytes);
		row->links.items[low] = unknown;
		fit->link_count++;
	}
	return &row->products[low * fit->width];
}

void gt_fit_expect(struct gt_fit *fit, const double *sums, double size)
{
	for (size_t side = 0; side < fit->width; side++)
		fit->sums[side] += sums[side];
	fit->size += size;
}

static void add_weighted(const struct gt_fit *fit, double *sums, double factor)
{
	for (size_t side = 0; side < fit->width; side++)
		sums[side] += fit->weights[side] * factor;
}

void gt_fit_add(struct gt_fit *fit, const struct gt_fit_term *terms, size_t count,
		const double *values, double size)
{
	bool usable =
		count == 1 || (count <= MOST_TERMS && fit->link_count * fit->width < MOST_PRODUCTS);
	double all_factors = 0;

	for (size_t side = 0; side < fit->width; side++) {
		double usual = fit->sums[side] > 0 ? fit->sums[side] / fit->size * size : size;

		fit->weights[side] = 1 / (values[side] + LEAST_VALUE * usual);
	}
	for (size_t i = 0; i < count; i++)
		all_factors += terms[i].factor;
	for (size_t i = 0; i < count; i++) {
		struct row *row = touch(fit, terms[i].unknown);
		double factor = terms[i].factor;

		add_weighted(fit, row->even_weight, factor);
		for (size_t side = 0; side < fit->width; side++)
			row->even[side] += fit->weights[side] * factor * values[side] / all_factors;
		if (!usable)
			continue;
		add_weighted(fit, row->square, factor * factor);
		for (size_t side = 0; side < fit->width; side++)
			row->right[side] += fit->weights[side] * factor * values[side];
		for (size_t j = 0; j < count; j++)
			if (j != i)
				add_weighted(fit, products_with(fit, row, terms[j].unknown),
					     factor * terms[j].factor);
	}
}

static void split_evenly(const struct gt_fit *fit, const struct row *row)
{
	for (size_t side = 0; side < fit->width; side++)
		row->solution[side] = row->even[side] / row->even_weight[side];
}

/* One step of coordinate descent: the best value of this unknown while the others stand still. */
static void improve(const struct gt_fit *fit, const struct row *row)
{
	const double *products = row->products;
	double *best = row->solution;

	for (size_t side = 0; side < fit->width; side++)
		best[side] = row->right[side] +
			     RIDGE * row->square[side] * row->even[side] / row->even_weight[side];
	GT_EACH(link, row->links) {
		const double *other = fit->rows.items[*link].solution;

		for (size_t side = 0; side < fit->width; side++)
			best[side] -= *products++ * other[side];
	}
	for (size_t side = 0; side < fit->width; side++)
		best[side] = best[side] > 0 ? best[side] / (row->square[side] * (1 + RIDGE)) : 0;
}

void gt_fit_solve(struct gt_fit *fit)
{
	size_t work = 1;

	GT_EACH(unknown, fit->touched) {
		struct row *row = &fit->rows.items[*unknown];

		if (isnan(row->solution[0]) || !row->square[0])
			split_evenly(fit, row);
		row->touched = false;
		work += row->links.count * fit->width;
	}
	for (size_t sweep = 0; sweep < MOST_SWEEPS && sweep * work < WORK_FOR_A_SOLUTION; sweep++)
		GT_EACH(unknown, fit->touched)
			if (fit->rows.items[*unknown].square[0])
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
		free(row->products);
		free(row->solution);
	}
	free(fit->rows.items);
	free(fit->touched.items);
	free(fit->sums);
	free(fit);
}

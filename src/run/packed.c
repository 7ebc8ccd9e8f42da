#include "run/packed.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "doubles are stored as they lie");

enum form {
	WHOLE = 1,
	WITH_INSTANCES = 2,
	FORMS = 4
};

#define LONGEST_HEAD 40
#define EXACT_IN_DOUBLE 0x1p53

static unsigned char *put_number(unsigned char *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = (unsigned char)(number | 0x80);
	*out++ = (unsigned char)number;
	return out;
}

static bool as_whole(gt_number value, uint64_t *whole)
{
	/* Converting a long double to an integer is slow, and few counts need it. */
	double narrow = (double)value;

	if (!(narrow >= 0) || value > (gt_number)UINT64_MAX)
		return false;
	*whole = narrow < EXACT_IN_DOUBLE ? (uint64_t)(int64_t)narrow : (uint64_t)value;
	return (gt_number)*whole == value;
}

static unsigned char *put_reading(unsigned char *out, const struct gt_reading *reading)
{
	uint64_t whole = 0;
	unsigned form = (as_whole(reading->value, &whole) ? WHOLE : 0) |
			(reading->instance_count > 1 ? WITH_INSTANCES : 0);
	double real = (double)reading->value;

	out = put_number(out, reading->counter);
	out = put_number(out, (uint64_t)reading->pass * FORMS + form);
	out = form & WHOLE ? put_number(out, whole) : mempcpy(out, &real, sizeof(real));
	if (!(form & WITH_INSTANCES))
		return out;
	out = put_number(out, reading->instance_count);
	return mempcpy(out, reading->instances, reading->instance_count * sizeof(double));
}

void gt_pack(struct gt_packed *packed, const struct gt_reading *readings, size_t count)
{
	size_t most = packed->length + 1;

	for (size_t i = 0; i < count; i++)
		most += LONGEST_HEAD + readings[i].instance_count * sizeof(double);
	if (most > packed->capacity)
		packed->bytes = gt_realloc(packed->bytes, packed->capacity = 4 * most, 1);

	unsigned char *out = packed->bytes + packed->length;

	for (size_t i = 0; i < count; i++)
		if (isfinite((double)readings[i].value))
			out = put_reading(out, &readings[i]);
	packed->length = (size_t)(out - packed->bytes);
}

struct cursor {
	const unsigned char *at, *end;
	bool damaged;
};

static uint64_t get_number(struct cursor *in)
{
	uint64_t number = 0;

	for (unsigned shift = 0; in->at < in->end && shift < 64; shift += 7) {
		number |= (uint64_t)(*in->at & 0x7f) << shift;
		if (!(*in->at++ & 0x80))
			return number;
	}
	in->damaged = true;
	return 0;
}

static size_t get_doubles(struct cursor *in, double *out, uint64_t count)
{
	in->damaged |= count > (size_t)(in->end - in->at) / sizeof(double);
	if (in->damaged)
		return 0;
	memcpy(out, in->at, count * sizeof(double));
	in->at += count * sizeof(double);
	return count;
}

bool gt_unpack(struct gt_packed *packed, const void *blob, size_t length, const struct gt_run *run,
	       size_t source)
{
	struct cursor in = {blob, (const unsigned char *)blob + length, false};
	size_t most = length / sizeof(double) + 1, used = 0;

	if (most > packed->instance_capacity)
		packed->instances = gt_realloc(packed->instances, packed->instance_capacity = most,
					       sizeof(double));
	packed->readings.count = 0;
	while (in.at < in.end && !in.damaged) {
		if (packed->readings.count == packed->readings.capacity) {
			GT_PUSH(packed->readings)->pass = 0;
			packed->readings.count--;
		}

		struct gt_reading *reading = &packed->readings.items[packed->readings.count++];
		uint64_t counter = get_number(&in), head = get_number(&in);
		double real = 0;

		reading->counter = counter;
		reading->pass = (int64_t)(head / FORMS);
		reading->instance_count = 1;
		reading->instances = NULL;
		if (head & WHOLE)
			reading->value = (gt_number)get_number(&in);
		else if (get_doubles(&in, &real, 1))
			reading->value = real;
		if (head & WITH_INSTANCES) {
			reading->instances = packed->instances + used;
			reading->instance_count =
				get_doubles(&in, packed->instances + used, get_number(&in));
			used += reading->instance_count;
			in.damaged |= reading->instance_count < 2;
		}
		in.damaged |= counter >= run->counters.count ||
			      run->counters.items[counter].source != source;
	}
	return !in.damaged;
}

void gt_packed_free(struct gt_packed *packed)
{
	free(packed->bytes);
	free(packed->readings.items);
	free(packed->instances);
	*packed = (struct gt_packed){0};
}

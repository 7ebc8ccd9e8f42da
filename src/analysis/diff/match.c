/*
 * Kernels are paired by ever looser keys, and only where a key fits one kernel on each side. So a
 * kernel is found again under another tool's spelling, on another device, or with a new shape.
 */
#include "analysis/diff/match.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/map.h"

enum looseness {
	SAME_CODE,
	IDENTICAL,  /* but for its code, which is often what was changed */
	SAME_SIZES, /* as products, and the name without its parameters from here on */
	SAME_WORK,
	SAME_NAME,
	ANY_DEVICE,
	LOOSENESS_COUNT
};

struct candidates {
	struct gt_subject *subjects[2];
	int counts[2];
};

static size_t without_parameters(const char *name)
{
	size_t length = strlen(name), depth = 0;

	for (size_t at = length; gt_ends_with(name, ")") && at--;) {
		depth += name[at] == ')';
		if (name[at] == '(' && !--depth)
			return at ? at : length;
	}
	return length;
}

/* Nsight Compute writes "f<(int)4, float *>" where a demangler writes "void f<4, float*>". */
static void add_bare_name(struct gt_text *key, const char *name)
{
	static const char *const ignored[] = {
		"(anonymous namespace)::", "<unnamed>::", "(int)", "(unsigned int)", "(long)",
		"(unsigned long)",         "(bool)",      " "};
	const char *end = name + without_parameters(name);

	for (const char *at = name + (gt_starts_with(name, "void ") ? 5 : 0); at < end;) {
		size_t skip = 0;

		for (size_t i = 0; i < GT_COUNT(ignored) && !skip; i++)
			skip = gt_starts_with(at, ignored[i]) ? strlen(ignored[i]) : 0;
		if (!skip && at > name && isdigit((unsigned char)at[-1]) && strspn(at, "ul") &&
		    at[strspn(at, "ul")] && strchr(",>", at[strspn(at, "ul")]))
			skip = strspn(at, "ul");
		if (!skip)
			gt_text_append(key, at, 1);
		at += skip ? skip : 1;
	}
}

/* Tools number devices differently, but in the same order. */
static size_t device_place(const struct gt_subject *subject)
{
	size_t place = 0;

	GT_EACH(device, subject->run->devices)
		place += device->index < subject->device->index;
	return place;
}

static struct gt_key key_of(struct gt_interner *names, const struct gt_subject *subject,
			    enum looseness looseness)
{
	static const unsigned parts[LOOSENESS_COUNT] = {[SAME_CODE] = GT_KEY_SHAPE | GT_KEY_CODE,
							[IDENTICAL] = GT_KEY_SHAPE,
							[SAME_SIZES] = GT_KEY_WORK_VOLUME |
								       GT_KEY_GROUP_VOLUME,
							[SAME_WORK] = GT_KEY_WORK_VOLUME};
	struct gt_key key = gt_key_only(&subject->key, parts[looseness]);
	const char *name = gt_or(subject->alias, subject->name);
	GT_AUTO_TEXT struct gt_text bare = {0};

	if (looseness <= IDENTICAL) {
		key.source = (size_t)subject->device->index;
	} else {
		key.source = looseness == ANY_DEVICE ? 0 : device_place(subject);
		add_bare_name(&bare, name);
	}
	key.name = (uint32_t)gt_intern(names, bare.data ? bare.data : name);
	return key;
}

struct gt_key gt_kernel_key(struct gt_interner *names, const struct gt_subject *subject)
{
	return key_of(names, subject, SAME_NAME);
}

static void match_by(struct gt_side *const sides[2], enum looseness looseness)
{
	GT_AUTO(gt_interner_free) struct gt_interner names = {0};
	struct gt_map *by_key = NULL;
	GT_ARRAY(struct candidates *) groups = {0};

	for (int side = 0; side < 2; side++) {
		GT_EACH(subject, sides[side]->subjects) {
			/* One shape that went and one that came, among several, are other work. */
			if (subject->partner && looseness < SAME_NAME)
				continue;

			const struct gt_key key = key_of(&names, subject, looseness);
			void **slot = gt_map_slot(&by_key, &key, sizeof(key));

			if (!*slot)
				*GT_PUSH(groups) = *slot = gt_alloc(1, sizeof(struct candidates));

			struct candidates *group = *slot;

			group->subjects[side] = subject;
			group->counts[side]++;
		}
	}
	GT_EACH(each, groups) {
		const struct candidates *group = *each;

		if (group->counts[0] != 1 || group->counts[1] != 1 || group->subjects[0]->partner ||
		    group->subjects[1]->partner)
			continue;
		group->subjects[0]->partner = group->subjects[1];
		group->subjects[1]->partner = group->subjects[0];
	}
	gt_map_free(&by_key, free);
	free((void *)groups.items);
}

/* A whole name, with or without its parameters, wins over a part of one. */
static const char *find_name(const struct gt_side *side, const char *word, const char *when)
{
	GT_AUTO_TEXT struct gt_text wanted = {0};
	const char *found[2][2] = {0}; /* whole and in part: the first name, and another */

	add_bare_name(&wanted, word);
	GT_EACH(subject, side->subjects) {
		GT_AUTO_TEXT struct gt_text bare = {0};

		if (gt_same(subject->name, word))
			return subject->name;
		add_bare_name(&bare, subject->name);

		bool is_whole = bare.data && gt_same(bare.data, wanted.data);
		const char **names = found[!is_whole];

		if (is_whole || (*word && strstr(subject->name, word)))
			names[*names && !gt_same(*names, subject->name)] = subject->name;
	}

	const char **names = found[!*found[0]];

	if (!names[0]) {
		gt_error_set(
			"--pair: no kernel %s has '%s' in its name; `gputally report` lists them",
			when, word);
	} else if (names[1]) {
		GT_AUTO_FREE char *first = gt_fit(names[0], 160), *second = gt_fit(names[1], 160);

		gt_error_set("--pair: '%s' fits several kernels %s, such as %s and %s; give more "
			     "of the name",
			     word, when, first, second);
	}
	return names[1] ? NULL : names[0];
}

int gt_pair_renamed(struct gt_side *before, const char *old, struct gt_side *after, const char *new)
{
	struct gt_side *const sides[] = {before, after};
	const char *names[2] = {find_name(before, old, "before")};

	if (!names[0] || !(names[1] = find_name(after, new, "after")))
		return -1;

	/* No real name has a line end. */
	GT_AUTO_FREE char *alias = gt_format("\n%zu", gt_intern(&after->texts, names[1]));

	for (size_t side = 0; side < GT_COUNT(sides); side++) {
		GT_EACH(subject, sides[side]->subjects) {
			if (!gt_same(subject->name, names[side]))
				continue;
			if (subject->alias)
				return gt_fail("--pair: '%s' names a kernel that is paired already",
					       side ? new : old);
			subject->alias = gt_interned(&sides[side]->texts, alias);
		}
	}
	return 0;
}

void gt_match_sides(struct gt_side *before, struct gt_side *after)
{
	for (enum looseness looseness = SAME_CODE; looseness < LOOSENESS_COUNT; looseness++)
		match_by((struct gt_side *[]){before, after}, looseness);
}

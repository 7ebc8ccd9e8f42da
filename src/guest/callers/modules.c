/*
 * The qualified names of PyTorch's modules. A module does not know its name, so it is looked for in
 * the `_modules` of the one that calls it. Other threads may change those meanwhile, so they are
 * read through the kernel, where a bad address is an error and no crash.
 */
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/shared/hash_bytes.h"
#include "guest/callers/internal.h"
#include "guest/hash.h"

#define TYPE 8
#define LENGTH 16
#define TYPE_NAME 24
#define TYPE_FLAGS 168
#define TYPE_DICT_OFFSET 288
#define HAS_MANAGED_DICT 0x10
#define MANAGED_DICT (-24)
#define DICT_KEYS 32
#define STR_STATE 32
#define COMPACT_ASCII 0x60
#define CHILDREN "_modules"
#define MOST_ITEMS 4096
#define MOST_SEARCHED 4096
#define MOST_NAMES 16384

struct item {
	uintptr_t key, value;
};

/* A module that the search has met, with its name in the one at position `parent`. */
static struct visit {
	struct item item;
	size_t parent;
} visits[MOST_SEARCHED];

static struct item items[MOST_ITEMS];
/* By the identities of a module and of those that call it, and by a module's alone. */
static struct gt_hash *names, *latest_names;
static size_t name_count;

static bool fetch(void *out, uintptr_t address, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const struct iovec to = {out, size}, from = {(void *)address, size};

	return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == (ssize_t)size;
}

static uintptr_t word_at(uintptr_t address)
{
	uintptr_t word;

	return fetch(&word, address, sizeof(word)) ? word : 0;
}

static ptrdiff_t dict_offset(uintptr_t flags, ptrdiff_t declared)
{
	return gt_python_version() > 10 && flags & HAS_MANAGED_DICT ? MANAGED_DICT
	       : declared > 0                                       ? declared
								    : TYPE;
}

uint64_t gt_module_identity(const void *module)
{
	const void *type = GT_FIELD(void *, module, TYPE);
	ptrdiff_t offset = dict_offset(GT_FIELD(uintptr_t, type, TYPE_FLAGS),
				       GT_FIELD(ptrdiff_t, type, TYPE_DICT_OFFSET));

	return gt_hash_number(gt_hash_number((uintptr_t)module, (uintptr_t)type << 1),
			      GT_FIELD(uintptr_t, module, offset));
}

/* Fills `items`, and gives their number. */
static size_t read_dict(uintptr_t dict)
{
	static uintptr_t words[3 * MOST_ITEMS];
	uintptr_t parts[2], head[5]; /* the keys, and the values if they are apart */
	int version = gt_python_version();

	if (!fetch(parts, dict + DICT_KEYS, sizeof(parts)) || !fetch(head, parts[0], sizeof(head)))
		return 0;

	size_t count = head[version == 10 ? 4 : 3], slots = head[1];
	size_t width = version == 10 || !(head[1] >> 16 & 0xff) ? 3 : 2;
	size_t start = version == 10 ? 40 + slots * (slots <= 0xff     ? 1
						     : slots <= 0xffff ? 2
								       : 4)
				     : 32 + ((size_t)1 << (head[1] >> 8 & 0x3f));

	count = count < MOST_ITEMS ? count : MOST_ITEMS;
	if (!fetch(words, parts[0] + start, count * width * sizeof(*words)))
		return 0;
	for (size_t i = 0; i < count; i++)
		items[i] = (struct item){words[(i + 1) * width - 2], words[(i + 1) * width - 1]};
	if (parts[1] && !fetch(words, parts[1] + (version >= 13 ? 8 : 0), count * sizeof(*words)))
		return 0;
	for (size_t i = 0; parts[1] && i < count; i++)
		items[i].value = words[i];
	return count;
}

static bool read_ascii(uintptr_t str, char *out, size_t size)
{
	uintptr_t head[5];

	if (!fetch(head, str, sizeof(head)) || head[LENGTH / 8] >= size ||
	    (head[STR_STATE / 8] & COMPACT_ASCII) != COMPACT_ASCII)
		return false;
	out[head[LENGTH / 8]] = '\0';
	return fetch(out, str + gt_python_ascii_offset(), head[LENGTH / 8]);
}

/* Fills `items` with them, and gives their number. */
static size_t read_children(uintptr_t module)
{
	static uintptr_t interned; /* the key, which lives as long as torch.nn does */
	uintptr_t type = word_at(module + TYPE);
	ptrdiff_t offset = dict_offset(word_at(type + TYPE_FLAGS),
				       (ptrdiff_t)word_at(type + TYPE_DICT_OFFSET));
	size_t count = offset == TYPE ? 0 : read_dict(word_at(module + (uintptr_t)offset));
	char key[sizeof(CHILDREN)];

	for (size_t i = 0; interned && i < count; i++)
		if (items[i].key == interned)
			return read_dict(items[i].value);
	for (size_t i = 0; i < count; i++) {
		if (!read_ascii(items[i].key, key, sizeof(key)) || strcmp(key, CHILDREN) != 0)
			continue;
		interned = interned ? interned : items[i].key;
		return read_dict(items[i].value);
	}
	return 0;
}

/* By breadth, since most lie one or two levels down. Gives its place in `visits`, or 0. */
static size_t search(const void *parent, const void *child)
{
	size_t count = 1;

	visits[0].item.value = (uintptr_t)parent;
	for (size_t at = 0; at < count; at++) {
		size_t children = read_children(visits[at].item.value);

		for (size_t i = 0; i < children && count < MOST_SEARCHED; i++) {
			visits[count] = (struct visit){items[i], at};
			if (items[i].value == (uintptr_t)child)
				return count;
			count += items[i].value != 0;
		}
	}
	return 0;
}

static void append(char path[GT_LONGEST_NAME], const char *before, const char *part,
		   const char *after)
{
	size_t length = strlen(path);

	snprintf(path + length, GT_LONGEST_NAME - length, "%s%s%.200s%s", length ? "." : "", before,
		 part, after);
}

static bool append_found(char path[GT_LONGEST_NAME], size_t found)
{
	size_t chain[32], depth = 0;
	char part[GT_LONGEST_NAME / 8];

	for (; found && depth < sizeof(chain) / sizeof(*chain); found = visits[found].parent)
		chain[depth++] = found;
	if (found || !depth)
		return false;
	while (depth--) {
		if (!read_ascii(visits[chain[depth]].item.key, part, sizeof(part)))
			return false;
		append(path, "", part, "");
	}
	return true;
}

static const char *class_of(const void *module)
{
	return GT_FIELD(char *, GT_FIELD(void *, module, TYPE), TYPE_NAME);
}

/* One that is no part of the module that calls it goes by its class. */
static void name_part(struct gt_module_name *name, const struct gt_module_name *outer,
		      const void *parent, const void *module)
{
	*name = *outer;
	if (module == parent || append_found(name->path, search(parent, module)))
		return;
	*name = *outer;
	append(name->path, "(", class_of(module), ")");
}

static void remember(uint64_t identity, const struct gt_module_name *name)
{
	const struct gt_module_name **latest =
		gt_hash_find(latest_names, &identity, sizeof(identity));

	if (latest ||
	    (latest = gt_hash_add(&latest_names, &identity, sizeof(identity), sizeof(void *))))
		*latest = name;
}

static const struct gt_module_name *add_name(uint64_t chain, const struct gt_module_name *outer,
					     const void *parent, const void *module)
{
	struct gt_module_name *name =
		name_count < MOST_NAMES ? gt_hash_add(&names, &chain, sizeof(chain), sizeof(*name))
					: NULL;

	if (!name)
		return outer;
	name_count++;
	if (!outer) {
		snprintf(name->model, sizeof(name->model), "%s", class_of(module));
		return name;
	}
	name_part(name, outer, parent, module);
	remember(gt_module_identity(module), name);
	return name;
}

const struct gt_module_name *gt_module_name(const struct gt_python_frame *frames, size_t count,
					    bool in_backward)
{
	const struct gt_module_name *name = NULL;
	const void *parent = NULL;
	uint64_t chain = in_backward;

	for (const struct gt_python_frame *frame = frames + count; frame-- > frames;) {
		if (!frame->module)
			continue;

		uint64_t identity = gt_module_identity(frame->module);
		/* A checkpointed part is run again without the modules around it. */
		const struct gt_module_name **before =
			in_backward && !name
				? gt_hash_find(latest_names, &identity, sizeof(identity))
				: NULL;

		chain = gt_hash_number(chain, identity);

		const struct gt_module_name *known =
			before ? *before : gt_hash_find(names, &chain, sizeof(chain));

		name = known ? known : add_name(chain, name, parent, frame->module);
		parent = frame->module;
	}
	return name;
}

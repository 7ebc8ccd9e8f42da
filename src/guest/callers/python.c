/*
 * This thread's frames in CPython. They stand still while it is inside a launch, and keep their
 * code alive, so they can be read without the GIL.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/shared/hash_bytes.h"
#include "guest/callers/internal.h"
#include "guest/collect.h"

#define OLDEST 10
#define NEWEST 14
#define MOST_STEPS (4 * GT_MOST_PYTHON_FRAMES)
#define TYPE 8
#define LENGTH 16
#define STR_STATE 32
#define STR_COMPACT 0x20
#define STR_ASCII 0x40
#define BYTES_DATA 32
/* These three hold from 3.12 on. */
#define CODE_FLAGS 48
#define CODE_VERSION 92
#define IS_FUNCTION 2

#define FIRST_FOREIGN_OWNER 3 /* such a frame marks an entry from C */
#define TAG_BITS 3
#define NO_ARGUMENTS 4
#define MODULE_CALL "_wrapped_call_impl"
#define MODULE_FILE "torch/nn/modules/module.py"
#define LONGEST_WAIT_MS 1000

struct method {
	const char *name;
	void *(*function)(void *self, void *unused);
	int flags;
	const char *doc;
};

#define OF_PYTHON extern __attribute__((weak, visibility("default")))
/* NOLINTBEGIN(readability-identifier-naming,*-reserved-identifier,cert-dcl*) */
OF_PYTHON char PyCode_Type[];
OF_PYTHON const char *Py_GetVersion(void);
OF_PYTHON int Py_IsInitialized(void);
OF_PYTHON void *PyGILState_GetThisThreadState(void);
OF_PYTHON int PyCode_Addr2Line(const void *code, int offset);
OF_PYTHON int Py_AddPendingCall(int (*function)(void *), void *argument);
/* Up to 3.12, only in builds whose objects are larger. */
OF_PYTHON void _Py_ForgetReference(void *object);
/* These need the GIL. */
OF_PYTHON void *PyImport_ImportModule(const char *name);
OF_PYTHON void *PyCFunction_NewEx(struct method *method, void *self, void *module);
OF_PYTHON void *PyObject_CallMethod(void *object, const char *name, const char *format, ...);
OF_PYTHON void *PyBool_FromLong(long value);
OF_PYTHON void Py_DecRef(void *object);
OF_PYTHON void PyErr_Clear(void);
/* NOLINTEND(readability-identifier-naming,*-reserved-identifier,cert-dcl*) */

/* Offsets in the thread's state, its C frame, a frame, a code object and a str. -1 is none. */
static const struct layout {
	short frame, in_c_frame;
	short previous, code, instruction, owner, locals;
	short first_line, file, name, qualified_name, lines, instructions;
	short ascii, wide;
} layouts[] =
	{
		{24, -1, 24, 32, 96, -1, 352, 40, 104, 112, 112, 120, -1, 48, 72},
		{56, 8, 48, 32, 56, 69, 72, 72, 112, 120, 128, 136, 184, 48, 72},
		{56, 0, 8, 0, 56, 70, 72, 68, 112, 120, 128, 136, 192, 40, 56},
		{72, -1, 8, 0, 56, 70, 72, 68, 112, 120, 128, 136, 200, 40, 56},
		{72, -1, 8, 0, 56, 74, 80, 68, 112, 120, 128, 136, 208, 40, 56},
},
  *layout;

static _Thread_local enum {
	UNKNOWN_THREAD,
	MAIN_THREAD,
	OTHER_THREAD
} role;
static int other_readers;
static bool is_closing;

/* A program with the interpreter inside it may export only a part. */
static bool is_plain_cpython(const char *version, long minor)
{
	return PyCode_Addr2Line && Py_AddPendingCall && PyImport_ImportModule &&
	       PyCFunction_NewEx && PyObject_CallMethod && PyBool_FromLong && Py_DecRef &&
	       PyErr_Clear && (minor >= 13 || !_Py_ForgetReference) &&
	       !strstr(version, "free-threading") && !strstr(version, "Graal");
}

static void learn_version(void)
{
	const char *version = Py_GetVersion();
	char *rest = NULL;
	long minor = strncmp(version, "3.", 2) == 0 ? strtol(version + 2, &rest, 10) : 0;

	/* Layouts change up to the first release candidate. */
	if (minor >= OLDEST && minor <= NEWEST && sizeof(void *) == 8 &&
	    !strchr("ab", rest[strspn(rest, ".0123456789")]) && is_plain_cpython(version, minor))
		layout = &layouts[minor - OLDEST];
	else
		gt_collect_notice(
			GT_INFO, "python-unknown",
			"launches from Python %.*s have no callers; those need CPython 3.%d "
			"to 3.%d with a GIL",
			(int)strcspn(version, " "), version, OLDEST, NEWEST);
}

const void *gt_python_address(void)
{
	return (const void *)Py_IsInitialized;
}

int gt_python_version(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!Py_GetVersion || !Py_IsInitialized || !PyGILState_GetThisThreadState)
		return 0;
	pthread_once(&once, learn_version);
	return layout ? OLDEST + (int)(layout - layouts) : 0;
}

size_t gt_python_ascii_offset(void)
{
	return (size_t)layout->ascii;
}

static void *close_to_other_threads(void *self, void *unused)
{
	(void)self;
	(void)unused;
	__atomic_store_n(&is_closing, true, __ATOMIC_SEQ_CST);
	for (int ms = 0; ms < LONGEST_WAIT_MS && gt_collect_is_attached() &&
			 __atomic_load_n(&other_readers, __ATOMIC_SEQ_CST);
	     ms++)
		usleep(1000);
	return PyBool_FromLong(1);
}

/* The interpreter calls this on its main thread, with the GIL. */
static int register_closing(void *unused)
{
	static struct method method = {"gputally", close_to_other_threads, NO_ARGUMENTS, NULL};
	void *module = PyImport_ImportModule("atexit");
	void *function = module ? PyCFunction_NewEx(&method, NULL, NULL) : NULL;
	void *result = function ? PyObject_CallMethod(module, "register", "O", function) : NULL;

	(void)unused;
	if (!result) {
		PyErr_Clear();
		__atomic_store_n(&is_closing, true, __ATOMIC_SEQ_CST);
	}
	Py_DecRef(result);
	Py_DecRef(function);
	Py_DecRef(module);
	return 0;
}

/* As it ends, the interpreter frees the frames of daemon threads, even of one inside a launch. */
static void guard_shutdown(void)
{
	static bool asked;

	if (!__atomic_load_n(&asked, __ATOMIC_RELAXED) &&
	    !__atomic_exchange_n(&asked, true, __ATOMIC_RELAXED) &&
	    Py_AddPendingCall(register_closing, NULL))
		__atomic_store_n(&asked, false, __ATOMIC_RELAXED);
}

static const void *pointer_at(const void *object, int offset)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (const void *)(GT_FIELD(uintptr_t, object, offset) & ~(uintptr_t)TAG_BITS);
}

struct str {
	const char *data;
	size_t length, width;
};

static struct str str_at(const void *code, int offset)
{
	const char *object = pointer_at(code, offset);
	uint8_t state = GT_FIELD(uint8_t, object, STR_STATE);

	/* One of a subclass of str keeps its characters elsewhere. */
	if (!(state & STR_COMPACT))
		return (struct str){"?", 1, 1};
	return (struct str){object + (state & STR_ASCII ? layout->ascii : layout->wide),
			    GT_FIELD(size_t, object, LENGTH), state >> 2 & 7};
}

static bool ends_with(struct str text, const char *end)
{
	size_t length = strlen(end);

	if (text.length < length)
		return false;
	if (text.width == 1)
		return memcmp(text.data + text.length - length, end, length) == 0;
	for (size_t i = 0; i < length; i++)
		if (text.data[(text.length - length + i) * text.width] != end[i])
			return false;
	return true;
}

/* Of up to 8 bytes at the end. The object's header lies before them, so a word can be read. */
static uint64_t tail_of(const char *data, size_t size)
{
	uint64_t word;

	memcpy(&word, data + size - sizeof(word), sizeof(word));
	return size >= sizeof(word) ? word : size ? word >> 8 * (sizeof(word) - size) : 0;
}

static bool is_module_call(const void *code)
{
	const struct str name = str_at(code, layout->name);

	return name.length == strlen(MODULE_CALL) && ends_with(name, MODULE_CALL) &&
	       ends_with(str_at(code, layout->file), MODULE_FILE);
}

/* Code may be freed and other code take its address, so this goes by what is in it. */
static void identify(struct gt_python_frame *frame, const void *raw)
{
	const void *code = frame->code;
	const char *lines = pointer_at(code, layout->lines);
	const struct str name = str_at(code, layout->name), file = str_at(code, layout->file);
	size_t size = GT_FIELD(size_t, lines, LENGTH);
	uint64_t hash = gt_hash_number((uintptr_t)file.data,
				       (uint64_t)frame->offset << 32 |
					       GT_FIELD(uint32_t, code, layout->first_line));

	hash = gt_hash_number(hash, tail_of(lines + BYTES_DATA, size < 8 ? size : 8) + size);
	if (file.length > 1)
		hash = gt_hash_number(hash, tail_of(file.data, file.length * file.width));
	frame->site = gt_hash_number(hash, name.length > 1 ? tail_of(name.data, name.length)
							   : (uint8_t)*name.data);
	if (is_module_call(code))
		frame->module = pointer_at(raw, layout->locals);
}

/* 0 too for what exec() compiles, which may be the same again and again. */
static uint32_t version_of(const void *code)
{
	return layout >= &layouts[12 - OLDEST] && GT_FIELD(int, code, CODE_FLAGS) & IS_FUNCTION
		       ? GT_FIELD(uint32_t, code, CODE_VERSION)
		       : 0;
}

/* Where code has a number of its own, no other object need be read. Those are seldom in a cache. */
static void identify_by_version(struct gt_python_frame *frame, const void *raw, uint32_t version)
{
	static uint32_t module_call;
	uint32_t known = __atomic_load_n(&module_call, __ATOMIC_RELAXED);

	frame->site =
		gt_hash_number((uintptr_t)frame->code, (uint64_t)frame->offset << 32 | version);
	if (!known && is_module_call(frame->code))
		__atomic_store_n(&module_call, known = version, __ATOMIC_RELAXED);
	if (version == known)
		frame->module = pointer_at(raw, layout->locals);
}

static size_t walk(const void *state, struct gt_python_frame *frames)
{
	const void *raw = pointer_at(state, layout->frame);
	size_t count = 0;

	if (raw && layout->in_c_frame >= 0)
		raw = pointer_at(raw, layout->in_c_frame);
	for (int steps = 0; raw && count < GT_MOST_PYTHON_FRAMES && steps < MOST_STEPS;
	     raw = pointer_at(raw, layout->previous), steps++) {
		if (layout->owner >= 0 &&
		    GT_FIELD(uint8_t, raw, layout->owner) >= FIRST_FOREIGN_OWNER)
			continue;

		const char *code = pointer_at(raw, layout->code);

		if (!code || pointer_at(code, TYPE) != PyCode_Type)
			break;
		frames[count] = (struct gt_python_frame){
			.code = code,
			.offset = layout->instructions < 0
					  ? 2 * GT_FIELD(int, raw, layout->instruction)
					  : (int)(GT_FIELD(char *, raw, layout->instruction) -
						  code - layout->instructions)};

		uint32_t version = version_of(code);

		if (version)
			identify_by_version(&frames[count++], raw, version);
		else
			identify(&frames[count++], raw);
	}
	return count;
}

size_t gt_python_enter(struct gt_python_frame frames[GT_MOST_PYTHON_FRAMES])
{
	if (!gt_python_version())
		return 0;
	if (role == UNKNOWN_THREAD)
		role = gettid() == getpid() ? MAIN_THREAD : OTHER_THREAD;
	if (role == OTHER_THREAD)
		__atomic_fetch_add(&other_readers, 1, __ATOMIC_SEQ_CST);

	bool may_read = role == MAIN_THREAD || !__atomic_load_n(&is_closing, __ATOMIC_SEQ_CST);
	const void *state = may_read && Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;

	if (state && role == OTHER_THREAD)
		guard_shutdown();

	size_t count = state ? walk(state, frames) : 0;

	if (!count)
		gt_python_leave();
	return count;
}

void gt_python_leave(void)
{
	if (role == OTHER_THREAD)
		__atomic_fetch_sub(&other_readers, 1, __ATOMIC_RELEASE);
}

/* As UTF-8. A path's bytes that were not that come back as they were. */
static void encode(char *out, size_t size, struct str text)
{
	static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
	const char *end = out + size - 5;

	for (size_t i = 0; i < text.length && out < end; i++) {
		uint32_t point = 0;

		memcpy(&point, text.data + i * text.width, text.width);

		int more = point >= 0xdc80 && point <= 0xdcff
				   ? 0
				   : (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

		*out++ = (char)(leads[more] | point >> 6 * more);
		while (more--)
			*out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	}
	*out = '\0';
}

bool gt_python_describe(const struct gt_python_frame *frame, struct gt_python_place *place)
{
	encode(place->function, sizeof(place->function),
	       str_at(frame->code, layout->qualified_name));
	encode(place->file, sizeof(place->file), str_at(frame->code, layout->file));
	place->line = PyCode_Addr2Line(frame->code, frame->offset);
	return place->line > 0;
}

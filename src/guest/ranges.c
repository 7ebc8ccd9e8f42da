/* The user's ranges: which are open on each thread and in the process. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/shared/clock.h"
#include "guest/trace.h"

/* Ranges past these limits are counted, so that their ends still match, and not recorded. */
#define DEEPEST 64
#define MOST_TASKS 256

struct open_range {
	const void *domain;
	const struct gt_trace_label *label;
	int64_t start_ns;
};

struct task {
	uint64_t id;
	const struct gt_trace_label *label;
	int64_t start_ns, thread;
};

enum role {
	UNKNOWN_ROLE,
	OWN_WORK,
	DELEGATE
};

static _Thread_local struct {
	struct open_range open[DEEPEST];
	int depth, beyond;
	enum role role;
} stack;

static bool in_use;
/* The innermost range of the thread that last pushed or popped, for delegates. */
static const struct gt_trace_label *latest_nested;

static pthread_mutex_t task_lock = PTHREAD_MUTEX_INITIALIZER;
static struct task tasks[MOST_TASKS]; /* oldest first */
static size_t task_count;
static const struct gt_trace_label *latest_task;

/* PyTorch runs backward() on a thread of its own, while the caller waits inside its range. */
static bool is_delegate(void)
{
	char name[17] = "";

	if (stack.role == UNKNOWN_ROLE) {
		prctl(PR_GET_NAME, name);
		stack.role = strstr(name, "pt_autograd") == name ? DELEGATE : OWN_WORK;
	}
	return stack.role == DELEGATE;
}

const struct gt_trace_label *gt_range_current(void)
{
	if (!__atomic_load_n(&in_use, __ATOMIC_RELAXED))
		return NULL;
	if (stack.depth)
		return stack.open[stack.depth - 1].label;

	const struct gt_trace_label *lent =
		is_delegate() ? __atomic_load_n(&latest_nested, __ATOMIC_ACQUIRE) : NULL;

	return lent ? lent : __atomic_load_n(&latest_task, __ATOMIC_ACQUIRE);
}

static void publish(void)
{
	if (!is_delegate())
		__atomic_store_n(&latest_nested,
				 stack.depth ? stack.open[stack.depth - 1].label : NULL,
				 __ATOMIC_RELEASE);
}

static int64_t time_if_tracing(void)
{
	return gt_trace_is_on() ? gt_real_now_ns() : 0;
}

static int depth_in(const void *domain)
{
	int depth = stack.beyond;

	for (int i = 0; i < stack.depth; i++)
		depth += stack.open[i].domain == domain;
	return depth;
}

/* emit_nvtx() names a range "aten::mm, seq = 7, op_id = 12, sizes = [[4, 4]], input_op_ids =
 * [(3,0)]". */
static const struct gt_trace_label *label_without_numbers(const char *name)
{
	const char *serial = name ? strstr(name, ", op_id = ") : NULL;
	char kept[1024];

	if (!serial)
		return gt_trace_label(gt_range_current(), name);

	const char *sequence = strstr(name, ", seq = "), *sizes = strstr(serial, ", sizes = ");
	const char *inputs = sizes ? strstr(sizes, ", input_op_ids = ") : NULL;

	snprintf(kept, sizeof(kept), "%.*s%.*s",
		 (int)((sequence && sequence < serial ? sequence : serial) - name), name,
		 inputs ? (int)(inputs - sizes) : (int)sizeof(kept), sizes ? sizes : "");
	return gt_trace_label(gt_range_current(), kept);
}

int gt_range_push(const void *domain, const char *name)
{
	int depth = depth_in(domain);

	if (stack.depth == DEEPEST) {
		stack.beyond++;
		return depth;
	}
	__atomic_store_n(&in_use, true, __ATOMIC_RELAXED);

	const struct gt_trace_label *label = label_without_numbers(name);

	/* Past the limit on labels, it is the range around it. */
	if (label != gt_range_current())
		gt_range_count(label);
	stack.open[stack.depth++] = (struct open_range){domain, label, time_if_tracing()};
	publish();
	return depth;
}

int gt_range_pop(const void *domain)
{
	int place = stack.depth - 1;

	if (stack.beyond) {
		stack.beyond--;
		return depth_in(domain);
	}
	while (place >= 0 && stack.open[place].domain != domain)
		place--;
	if (place < 0)
		return -1;

	struct open_range range = stack.open[place];
	bool innermost = place == --stack.depth;

	memmove(stack.open + place, stack.open + place + 1,
		(size_t)(stack.depth - place) * sizeof(range));
	/* Those of another domain that were inside it are no longer. */
	for (struct open_range *rest = stack.open + place; rest < stack.open + stack.depth; rest++)
		if (rest->label && range.label)
			gt_range_count(rest->label = gt_trace_label(rest > stack.open
									    ? rest[-1].label
									    : range.label->parent,
								    rest->label->name));
	publish();
	if (gt_trace_is_on())
		gt_trace_span(innermost ? GT_SPAN_RANGE : GT_SPAN_TASK, range.label,
			      gt_trace_thread(), range.start_ns, gt_real_now_ns(), 0);
	return depth_in(domain);
}

static void reset_lock_in_child(void)
{
	pthread_mutex_init(&task_lock, NULL);
}

static void guard_forks(void)
{
	pthread_atfork(NULL, NULL, reset_lock_in_child);
}

static void lock_tasks(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
	pthread_mutex_lock(&task_lock);
}

/* With the lock held. Each counts as inside those that are older and still open. */
static void publish_tasks(void)
{
	const struct gt_trace_label *label = NULL;

	for (size_t i = task_count > DEEPEST ? task_count - DEEPEST : 0; i < task_count; i++)
		label = gt_trace_label(label, tasks[i].label->name);
	__atomic_store_n(&latest_task, label, __ATOMIC_RELEASE);
}

uint64_t gt_range_start(const char *name)
{
	static uint64_t started;
	uint64_t id = __atomic_add_fetch(&started, 1, __ATOMIC_RELAXED);
	const struct gt_trace_label *label = gt_trace_label(NULL, name);

	if (!label)
		return id;
	__atomic_store_n(&in_use, true, __ATOMIC_RELAXED);
	lock_tasks();
	if (task_count < MOST_TASKS) {
		tasks[task_count++] =
			(struct task){id, label, time_if_tracing(), gt_trace_thread()};
		publish_tasks();
		gt_range_count(latest_task);
	}
	pthread_mutex_unlock(&task_lock);
	return id;
}

void gt_range_end(uint64_t id)
{
	lock_tasks();
	for (struct task *task = tasks; task < tasks + task_count; task++) {
		if (task->id != id)
			continue;
		gt_trace_span(GT_SPAN_TASK, task->label, task->thread, task->start_ns,
			      time_if_tracing(), 0);
		memmove(task, task + 1, (size_t)(tasks + --task_count - task) * sizeof(*task));
		publish_tasks();
		/* The later ones go on under another name. */
		if (task < tasks + task_count)
			gt_range_count(latest_task);
		break;
	}
	pthread_mutex_unlock(&task_lock);
}

void gt_range_mark(const char *name)
{
	if (!gt_trace_is_on())
		return;

	int64_t now = gt_real_now_ns();

	gt_trace_span(GT_SPAN_MARK, gt_trace_label(NULL, name), gt_trace_thread(), now, now, 0);
}

/* Ends the ranges of this thread and of the process, which is about to exit. */
__attribute__((destructor)) static void ranges_close(void)
{
	if (!gt_trace_is_on())
		return;
	stack.beyond = 0;
	while (stack.depth)
		gt_range_pop(stack.open[stack.depth - 1].domain);
	for (size_t left = task_count; left > 0; left--)
		gt_range_end(tasks[left - 1].id);
}

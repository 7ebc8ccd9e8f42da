/* From a snapshot to its frames, by the unwind tables of the files that the process has mapped. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "record/stacks/internal.h"

#define MOST_SPACES 64
/* Mappings are read again this often, and sooner for an address that lies in none of them. */
#define STALE_AFTER_NS (1000 * GT_NS_PER_MS)
#define DOUBT_AFTER_NS (100 * GT_NS_PER_MS)

struct gt_address_space {
	pid_t pid;
	Dwfl *dwfl;
	bool attached;
	int64_t read_at, doubt_after_ns, used_at;
	/* During a walk. */
	const struct gt_snapshot *snapshot;
	struct gt_symbols *symbols;
	struct gt_frame *frames;
	size_t depth, steps_left;
	bool met_unknown;
};

/* Keeps no descriptor, since the programs may have thousands of files between them. */
static int find_elf(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	struct stat status;

	if (*path != '/')
		return dwfl_linux_proc_find_elf(module, data, path, base, file_name, elf);

	/* Devices are mapped too, and opening one can have effects. */
	int descriptor = stat(path, &status) == 0 && S_ISREG(status.st_mode)
				 ? open(path, O_RDONLY | O_CLOEXEC)
				 : -1;

	if (descriptor < 0)
		return -1;
	*elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
	if (*elf)
		elf_cntl(*elf, ELF_C_FDDONE);
	close(descriptor);
	return -1;
}

/* Separate symbols are looked for in /usr/lib/debug, and never on the network. */
static const Dwfl_Callbacks file_callbacks = {.find_elf = find_elf,
					      .find_debuginfo = dwfl_build_id_find_debuginfo};

static pid_t next_thread(Dwfl *dwfl, void *space, void **thread)
{
	bool first = !*thread;

	(void)dwfl;
	*thread = space;
	return first ? ((struct gt_address_space *)space)->pid : 0;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *space)
{
	const struct gt_snapshot *snapshot = ((struct gt_address_space *)space)->snapshot;
	uint64_t offset = address - snapshot->registers[GT_STACK_REGISTER];

	(void)dwfl;
	if (!snapshot->stack) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
		struct iovec local = {word, sizeof(*word)},
			     remote = {(void *)address, sizeof(*word)};

		return process_vm_readv(snapshot->thread, &local, 1, &remote, 1, 0) ==
		       sizeof(*word);
	}
	if (offset >= snapshot->stack_size || snapshot->stack_size - offset < sizeof(*word))
		return false;
	memcpy(word, snapshot->stack + offset, sizeof(*word));
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *space)
{
	const struct gt_snapshot *snapshot = ((struct gt_address_space *)space)->snapshot;
	int first = snapshot->only_stack_register ? GT_STACK_REGISTER : 0;

	dwfl_thread_state_register_pc(thread, snapshot->pc);
	return dwfl_thread_state_registers(thread, first,
					   snapshot->only_stack_register ? 1 : GT_REGISTER_COUNT,
					   snapshot->registers + first);
}

static const Dwfl_Thread_Callbacks thread_callbacks = {.next_thread = next_thread,
						       .memory_read = read_memory,
						       .set_initial_registers = set_registers};

static void read_mappings(struct gt_address_space *space, int64_t now)
{
	char path[32];

	space->read_at = now;
	snprintf(path, sizeof(path), "/proc/%d/maps", space->pid);

	/* Those of a process that has ended are empty, and its last samples need the old ones. */
	FILE *maps = fopen(path, "re");
	bool alive = maps && fgetc(maps) != EOF;

	if (maps)
		fclose(maps);
	if (!alive || !space->dwfl)
		return;
	dwfl_report_begin(space->dwfl);
	dwfl_linux_proc_report(space->dwfl, space->pid);
	dwfl_report_end(space->dwfl, NULL, NULL);
}

/* elfutils takes the processor from a file, and would keep one that exec() then unmaps. */
static bool attach(struct gt_address_space *space)
{
	static Elf *ours;

	if (!ours)
		find_elf(NULL, NULL, "/proc/self/exe", 0, NULL, &ours);
	return ours && dwfl_attach_state(space->dwfl, ours, space->pid, &thread_callbacks, space);
}

static void free_space(struct gt_address_space *space)
{
	dwfl_end(space->dwfl);
	free(space);
}

static struct gt_address_space *space_of(struct gt_unwinder *unwinder, pid_t pid)
{
	struct gt_address_space **place = unwinder->spaces.items;

	GT_EACH(space, unwinder->spaces) {
		if ((*space)->pid == pid)
			return *space;
		if ((*space)->used_at < (*place)->used_at)
			place = space;
	}
	if (unwinder->spaces.count < MOST_SPACES)
		place = GT_PUSH(unwinder->spaces);
	else
		free_space(*place);
	*place = gt_alloc(1, sizeof(**place));
	**place = (struct gt_address_space){
		.pid = pid, .dwfl = dwfl_begin(&file_callbacks), .symbols = &unwinder->symbols};
	(*place)->attached = (*place)->dwfl && attach(*place);
	return *place;
}

static int take_frame(Dwfl_Frame *state, void *context)
{
	struct gt_address_space *space = context;
	Dwarf_Addr pc, start = 0, end = 0;
	bool interrupted;

	if (!dwfl_frame_pc(state, &pc, &interrupted))
		return DWARF_CB_ABORT;
	/* A return address lies after its call, perhaps in the next function. */
	pc -= !interrupted;

	Dwfl_Module *module = dwfl_addrmodule(space->dwfl, pc);
	struct gt_frame *frame = &space->frames[space->depth];

	if (module)
		dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL);
	if (pc >= start && pc < end) {
		gt_symbols_find(space->symbols, module, pc, frame);
	} else {
		*frame = (struct gt_frame){.function = "[unknown]", .module = GT_UNKNOWN_MODULE};
		space->met_unknown = true;
	}
	/* A run of nameless frames in one file says no more than one of them. */
	if (!space->depth || *frame->function != '[' || frame->function != frame[-1].function)
		space->depth++;
	/* Past unknown code the frames are guesses, which only a crash or a hang is worth. */
	if (space->met_unknown && space->snapshot->stack)
		return DWARF_CB_ABORT;
	return space->depth == GT_DEEPEST_STACK || !--space->steps_left ? DWARF_CB_ABORT
									: DWARF_CB_OK;
}

static void walk(struct gt_address_space *space)
{
	space->depth = 0;
	space->steps_left = 4 * GT_DEEPEST_STACK;
	space->met_unknown = false;
	/* It fails at the end of the copied stack, and the frames so far are good. */
	dwfl_getthread_frames(space->dwfl, space->pid, take_frame, space);
}

size_t gt_unwind(struct gt_unwinder *unwinder, const struct gt_snapshot *snapshot,
		 struct gt_frame frames[GT_DEEPEST_STACK])
{
	struct gt_address_space *space = space_of(unwinder, snapshot->pid);
	int64_t now = space->used_at = gt_now_ns();

	if (!space->attached)
		return 0;
	space->snapshot = snapshot;
	space->frames = frames;
	if (!space->read_at || now - space->read_at >= STALE_AFTER_NS)
		read_mappings(space, now);
	walk(space);
	if (space->met_unknown && now - space->read_at >= space->doubt_after_ns) {
		read_mappings(space, now);
		walk(space);
		/* Generated code lies in no file, however often we look. */
		space->doubt_after_ns = space->met_unknown ? DOUBT_AFTER_NS : 0;
	}
	return space->depth;
}

void gt_unwinder_free(struct gt_unwinder *unwinder)
{
	GT_EACH(space, unwinder->spaces)
		free_space(*space);
	free(unwinder->spaces.items);
	gt_symbols_free(&unwinder->symbols);
}

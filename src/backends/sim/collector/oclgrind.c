#include "backends/sim/collector/oclgrind.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "backends/sim/collector/group_size.h"
#include "base/shared/hash_bytes.h"
#include "base/shared/symbols.h"

#define DEEPEST_CALL 16

/* From llvm-c/Core.h, whose numbers do not change. */
enum {
	OP_FADD = 9,
	OP_FSUB = 11,
	OP_FMUL = 13,
	OP_FDIV = 16,
	OP_ALLOCA = 26,
	OP_LOAD = 27,
	OP_STORE = 28,
	OP_PTR_TO_INT = 39,
	OP_INT_TO_PTR = 40,
	OP_BIT_CAST = 41,
	OP_PHI = 44,
	OP_CALL = 45,
	OP_ADDRESS_SPACE_CAST = 60,
	TYPE_VECTOR = 13
};

struct gt_oclgrind gt_oclgrind;

static struct {
	int (*opcode)(const void *instruction);
	const void *(*callee)(const void *call);
	const void *(*as_function)(const void *value);
	const char *(*name)(const void *value, size_t *length);
	const void *(*first_block)(const void *function);
	const void *(*next_block)(const void *block);
	const void *(*first_instruction)(const void *block);
	const void *(*next_instruction)(const void *instruction);
	const void *(*operand)(const void *instruction, unsigned position);
	const void *(*as_address)(const void *value);
	int (*type_kind)(const void *type);
	const void *(*indexed_type)(const void *address); /* NULL before LLVM 14 */
} llvm;

static const struct gt_symbol oclgrind_symbols[] = {
	{"_ZN8oclgrind7Context14registerPluginEPNS_6PluginE", &gt_oclgrind.register_plugin},
	{"_ZN8oclgrind7Context16unregisterPluginEPNS_6PluginE", &gt_oclgrind.unregister_plugin},
	{"_ZNK8oclgrind16KernelInvocation9getKernelEv", &gt_oclgrind.kernel},
	{"_ZNK8oclgrind16KernelInvocation13getGlobalSizeEv", &gt_oclgrind.global_size},
	{"_ZNK8oclgrind16KernelInvocation12getLocalSizeEv", &gt_oclgrind.local_size},
	{"_ZNK8oclgrind16KernelInvocation12getNumGroupsEv", &gt_oclgrind.group_counts},
	{"_ZNK8oclgrind6Kernel7getNameB5cxx11Ev", &gt_oclgrind.kernel_name},
	{"_ZNK8oclgrind6Kernel11getFunctionEv", &gt_oclgrind.function},
	{"_ZNK8oclgrind6Kernel18getLocalMemorySizeEv", &gt_oclgrind.local_bytes},
	{"_ZNK8oclgrind9WorkGroup10getGroupIDEv", &gt_oclgrind.group_id},
	{"_ZNK8oclgrind9WorkGroup12getGroupSizeEv", &gt_oclgrind.group_size},
	{"_ZNK8oclgrind8WorkItem10getLocalIDEv", &gt_oclgrind.local_id},
	{"_ZNK8oclgrind8WorkItem21getCurrentInstructionEv", &gt_oclgrind.instruction},
	{"_ZNK8oclgrind6Memory15getAddressSpaceEv", &gt_oclgrind.address_space},
	{0},
};

static struct {
	const void *(*of_kernel)(const void *kernel);
	const char *const *(*source)(const void *program);
	const char *const *(*options)(const void *program);
	size_t (*binary_size)(const void *program);
	void (*binary)(const void *program, unsigned char *bytes);
	bool is_known;
} programs;

static const struct gt_symbol program_symbols[] = {
	{"_ZNK8oclgrind6Kernel10getProgramEv", &programs.of_kernel},
	{"_ZNK8oclgrind7Program9getSourceB5cxx11Ev", &programs.source},
	{"_ZNK8oclgrind7Program15getBuildOptionsB5cxx11Ev", &programs.options},
	{"_ZNK8oclgrind7Program13getBinarySizeEv", &programs.binary_size},
	{"_ZNK8oclgrind7Program9getBinaryEPh", &programs.binary},
	{0},
};

static const struct gt_symbol llvm_symbols[] = {
	{"LLVMGetInstructionOpcode", &llvm.opcode},
	{"LLVMGetCalledValue", &llvm.callee},
	{"LLVMIsAFunction", &llvm.as_function},
	{"LLVMGetValueName2", &llvm.name},
	{"LLVMGetFirstBasicBlock", &llvm.first_block},
	{"LLVMGetNextBasicBlock", &llvm.next_block},
	{"LLVMGetFirstInstruction", &llvm.first_instruction},
	{"LLVMGetNextInstruction", &llvm.next_instruction},
	{"LLVMGetOperand", &llvm.operand},
	{"LLVMIsAGetElementPtrInst", &llvm.as_address},
	{"LLVMGetTypeKind", &llvm.type_kind},
	{0},
};

static const struct gt_symbol newer_llvm_symbols[] = {
	{"LLVMGetGEPSourceElementType", &llvm.indexed_type},
	{0},
};

/*
 * Oclgrind exports its OpenCL 2 functions under their public names, so its dispatch table gets
 * the loader's functions of those names, and the two would call each other for ever.
 */
static void repair_dispatch_table(void *driver)
{
	void **table = dlsym(driver, "m_dispatchTable");
	const ElfW(Sym) *symbol = NULL;
	Dl_info own, entry;

	if (!table || !dladdr1(table, &own, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return;
	for (size_t i = 0; i < symbol->st_size / sizeof(*table); i++) {
		bool foreign = table[i] && dladdr(table[i], &entry) && entry.dli_sname &&
			       entry.dli_fbase != own.dli_fbase;
		void *meant = foreign ? dlsym(driver, entry.dli_sname) : NULL;

		if (meant)
			table[i] = meant;
	}
	gt_sim_choose_group_sizes(table);
}

const char *gt_oclgrind_bind(const char *driver)
{
	/* The driver is not loaded if the program is run by the oclgrind command. */
	void *library = dlopen(driver, RTLD_LAZY | RTLD_NOLOAD);

	if (library)
		repair_dispatch_table(library);
	else
		library = RTLD_DEFAULT;
	gt_oclgrind.has_llvm = !gt_load_symbols(library, llvm_symbols);
	gt_load_symbols(library, newer_llvm_symbols);
	programs.is_known = !gt_load_symbols(library, program_symbols);
	return gt_load_symbols(library, oclgrind_symbols);
}

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static const char *name_of(const void *value)
{
	size_t length;
	const char *name = llvm.name(value, &length);

	return name && length ? name : "";
}

static struct gt_instruction_cost cost_of_call(const char *name, uint32_t width)
{
	static const char *const fused[] = {"llvm.fmuladd.", "llvm.fma.", "_Z3fma", "_Z3mad"};
	static const char *const free_calls[] = {"llvm.dbg.", "llvm.lifetime.", "llvm.assume"};

	for (size_t i = 0; i < sizeof(fused) / sizeof(*fused); i++)
		if (starts_with(name, fused[i]))
			return (struct gt_instruction_cost){.flops = 2 * width};
	for (size_t i = 0; i < sizeof(free_calls) / sizeof(*free_calls); i++)
		if (starts_with(name, free_calls[i]))
			return (struct gt_instruction_cost){.is_free = true};
	if (starts_with(name, "_Z3dotDv"))
		return (struct gt_instruction_cost){.flops = 2 * (uint32_t)(name[8] - '0') - 1};
	return (struct gt_instruction_cost){.flops = starts_with(name, "_Z3dot")};
}

struct gt_instruction_cost gt_instruction_cost(const void *instruction,
					       const struct gt_typed_value *result)
{
	switch (gt_oclgrind.has_llvm ? llvm.opcode(instruction) : 0) {
	case OP_FADD:
	case OP_FSUB:
	case OP_FMUL:
	case OP_FDIV:
		return (struct gt_instruction_cost){.flops = result->count};
	case OP_ALLOCA:
	case OP_PTR_TO_INT:
	case OP_INT_TO_PTR:
	case OP_BIT_CAST:
	case OP_PHI:
	case OP_ADDRESS_SPACE_CAST:
		return (struct gt_instruction_cost){.is_free = true};
	case OP_CALL:
		return cost_of_call(name_of(llvm.callee(instruction)), result->count);
	default:
		return (struct gt_instruction_cost){0};
	}
}

bool gt_instruction_accesses_vector(const void *instruction)
{
	int opcode = gt_oclgrind.has_llvm && llvm.indexed_type ? llvm.opcode(instruction) : 0;
	const void *address =
		opcode == OP_LOAD || opcode == OP_STORE
			? llvm.as_address(llvm.operand(instruction, opcode == OP_STORE))
			: NULL;

	return address && llvm.type_kind(llvm.indexed_type(address)) == TYPE_VECTOR;
}

uint64_t gt_kernel_code(const void *kernel)
{
	if (!programs.is_known)
		return 0;

	const void *program = programs.of_kernel(kernel);
	const char *source = *programs.source(program);

	if (*source)
		return gt_hash_text(gt_hash_text(0, source), *programs.options(program));

	size_t size = programs.binary_size(program);
	unsigned char *bytes = calloc(size + 1, 1);
	uint64_t hash = 0;

	if (bytes) {
		programs.binary(program, bytes);
		hash = gt_hash_bytes(0, bytes, size);
	}
	free(bytes);
	return hash;
}

static bool has_atomics(const void *function, int depth)
{
	const void *block = llvm.first_block(function);

	/* A built-in has no body. AS3 in its name says that it is for local memory. */
	if (!block)
		return strstr(name_of(function), "atom") && !strstr(name_of(function), "AS3");
	for (; block; block = llvm.next_block(block)) {
		for (const void *at = llvm.first_instruction(block); at;
		     at = llvm.next_instruction(at)) {
			if (llvm.opcode(at) != OP_CALL)
				continue;

			const void *callee = llvm.as_function(llvm.callee(at));

			if (!callee || depth == DEEPEST_CALL || has_atomics(callee, depth + 1))
				return true;
		}
	}
	return false;
}

bool gt_kernel_has_atomics(const void *kernel)
{
	return !gt_oclgrind.has_llvm || has_atomics(gt_oclgrind.function(kernel), 0);
}

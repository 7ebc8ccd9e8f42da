/* Runs an OpenCL program in Oclgrind, with our cache model as a plugin. */
#include "backends/backend.h"

#include <string.h>
#include <unistd.h>

#include "backends/sim/chip.h"
#include "backends/sim/host/chips.h"
#include "base/files.h"

#define DRIVER "liboclgrind-rt-icd.so"

/* Oclgrind's own limits are far below a GPU's. The user's settings stand. */
static const char *const limits[][2] = {
	{"OCLGRIND_GLOBAL_MEM_SIZE", "2147483648"},
	{"OCLGRIND_LOCAL_MEM_SIZE", "65536"},
};

static int describe(struct gt_pairs *facts, const struct gt_machine *machine)
{
	if (gt_sim_describe(facts, gt_pairs_get(&machine->facts, GT_FACT_ARCH)))
		return -1;

	GT_AUTO_FREE char *key = gt_format("sim:%s", gt_pairs_get(facts, "arch"));
	GT_AUTO_FREE char *name = gt_format("simulated %s", gt_pairs_get(facts, "name"));

	gt_pairs_set(facts, "key", key);
	gt_pairs_set(facts, "name", name);
	if (gt_pairs_get(&machine->facts, GT_FACT_COLD_CACHES))
		gt_pairs_set(facts, "starts_cold", "1");
	return 0;
}

/* A chip that the model lacks is refused by prepare(), since a probe cannot fail. */
static void probe(struct gt_machine *machine)
{
	struct gt_pairs facts = {0};

	if (describe(&facts, machine))
		return;

	char *arch = (char *)gt_pairs_get(&facts, "arch");
	struct gt_device *device = gt_machine_add(
		machine, &(struct gt_device){.key = (char *)gt_pairs_get(&facts, "key"),
					     .vendor = (char *)gt_pairs_get(&facts, "vendor"),
					     .name = (char *)gt_pairs_get(&facts, "name"),
					     .arch = arch});

#define X(name)                                                                                    \
	if (gt_pairs_get(&facts, #name))                                                           \
		gt_pairs_set(&device->properties, #name, gt_pairs_get(&facts, #name));
	GT_SIM_CHIP_NUMBERS(X)
#undef X
	gt_pairs_set(&device->properties, "l1_request_bytes", gt_pairs_get(&facts, "l1_sector"));
	gt_pairs_set(&device->properties, "l2_request_bytes", gt_pairs_get(&facts, "l1_line"));
	gt_machine_add_source(machine, device, "sim", "sim");
	gt_pairs_free(&facts);
}

static char *folder_with_driver(const char *prefix)
{
	static const char *const below[] = {"", "/lib/oclgrind", "/lib", "/lib64",
					    "/lib64/oclgrind"};

	for (size_t i = 0; i < GT_COUNT(below); i++) {
		GT_AUTO_FREE char *path = gt_format("%s%s/" DRIVER, prefix, below[i]);
		char *found = access(path, R_OK) ? NULL : realpath(path, NULL);

		if (found)
			return found;
	}
	return NULL;
}

/* The path of Oclgrind's OpenCL driver, which the caller frees, or NULL. */
static char *find_driver(void)
{
	const char *chosen = getenv("GPUTALLY_OCLGRIND");
	char *program = chosen ? NULL : gt_program_path("oclgrind"), *driver = NULL;

	if (chosen)
		driver = folder_with_driver(chosen);
	for (int level = 0; program && level < 2 && strrchr(program, '/'); level++)
		*strrchr(program, '/') = '\0';
	if (program)
		driver = folder_with_driver(program);
	if (!driver && !chosen)
		driver = folder_with_driver("/usr");
	free(program);
	if (!driver)
		gt_error_set("--backend sim needs Oclgrind, and there is no " DRIVER " %s%s; "
			     "install it (apt-get install oclgrind), or set GPUTALLY_OCLGRIND to "
			     "the folder that it is installed in",
			     chosen ? "in " : "on this machine", gt_or(chosen, ""));
	return driver;
}

/* Every loader reads a folder of .icd files, so Oclgrind becomes the only platform. */
static int register_driver(struct gt_setup *setup, const char *driver)
{
	GT_AUTO_FREE char *folder = gt_format("%s/sim-vendors/", setup->folder);
	GT_AUTO_FREE char *file = gt_format("%soclgrind.icd", folder),
			  *line = gt_format("%s\n", driver);
	int failed = gt_folder_make(folder, 0700) || gt_file_replace(file, line, strlen(line));

	setup->needs_folder = true;
	gt_pairs_set(&setup->environment, "OCL_ICD_VENDORS", folder);
	gt_pairs_set(&setup->environment, "OPENCL_VENDOR_PATH", folder);
	if (getenv("OCL_ICD_FILENAMES"))
		gt_pairs_set(&setup->environment, "OCL_ICD_FILENAMES", "");
	gt_pairs_set(&setup->config, GT_SIM_CONFIG "driver", driver);
	return failed ? -1 : 0;
}

static int order_chip(struct gt_setup *setup)
{
	struct gt_pairs facts = {0};

	if (describe(&facts, setup->machine))
		return -1;
	GT_EACH(fact, facts) {
		GT_AUTO_FREE char *key = gt_format(GT_SIM_CONFIG "%s", fact->key);

		gt_pairs_set(&setup->config, key, fact->value);
	}
	gt_pairs_free(&facts);
	return 0;
}

static int prepare(struct gt_setup *setup)
{
	GT_AUTO_FREE char *driver = order_chip(setup) ? NULL : find_driver();
	GT_AUTO_FREE char *plugin = driver ? gt_setup_collector(setup, "sim") : NULL;
	int failed = plugin ? register_driver(setup, driver) : -1;

	if (plugin)
		gt_setup_prepend(setup, "OCLGRIND_PLUGINS", plugin);
	for (size_t i = 0; i < GT_COUNT(limits); i++)
		if (!getenv(limits[i][0]))
			gt_pairs_set(&setup->environment, limits[i][0], limits[i][1]);
	/* It would run two groups of each launch, and we would report them as the whole. */
	if (getenv("OCLGRIND_QUICK"))
		gt_pairs_set(&setup->environment, "OCLGRIND_QUICK", "0");
	return failed;
}

/* The model counts everything at once. */
static int plan(struct gt_plan *plan, struct gt_catalog *catalog, const struct gt_machine *machine,
		enum gt_passes how)
{
	struct gt_pass *pass = GT_PUSH(plan->passes);

	(void)catalog, (void)machine, (void)how;
	pass->replays = 1;
	GT_EACH(need, plan->needs)
		GT_EACH(counter, need->counters)
			gt_strings_intern(&pass->counters, *counter);
	return 0;
}

const struct gt_backend gt_backend_sim = {
	.name = "sim",
	.api = "OpenCL",
	.libraries = (const char *const[]){"libOpenCL.so", NULL},
	.when_absent = "either it made no OpenCL context, or it does not reach Oclgrind through an "
		       "OpenCL loader",
	.only_when_named = true,
	.vendor_files = "liboclgrind*",
	.fingerprint = "l1_bytes l2_bytes starts_cold",
	.probe = probe,
	.prepare = prepare,
	.vendor = "sim",
	.plan = plan,
};

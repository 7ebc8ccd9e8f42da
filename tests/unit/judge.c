/* Each trust check, from both sides: what cannot be true is suspect, and what can stays measured.
 */
#include "analysis/summary.h"
#include "recording.h"

#define MILLION (1 << 20)

struct named {
	const char *counter;
	gt_number value;
	int64_t pass;
	const double *pair; /* of instances, or NULL */
};

static struct {
	struct gt_recorder recorder;
	size_t kernel;
	int64_t sequence;
} t;

static void use_kernel(const char *name, uint64_t items, uint64_t group)
{
	t.kernel = gt_run_kernel(&t.recorder.run,
				 &(struct gt_kernel){.symbol = (char *)name,
						     .key.work_items = {items, 1, 1},
						     .key.group_size = {group, 1, 1}});
}

static void begin(const char *chip, const char *metrics)
{
	memset(&t, 0, sizeof(t));
	start_recording(&t.recorder);
	t.recorder.run.pass_count = 1;
	gt_run_source(&t.recorder.run,
		      gt_run_device(&t.recorder.run, &(struct gt_device){.key = (char *)"0"}),
		      "test", chip);
	GT_PUSH(t.recorder.run.processes)->rank = GT_UNKNOWN;
	gt_strings_split(&t.recorder.run.metrics, metrics, ",");
	use_kernel("k", MILLION, 256);
}

static void add(int64_t ns, const struct named *values, size_t count)
{
	struct gt_reading readings[8];

	for (size_t i = 0; i < count; i++) {
		readings[i] = (struct gt_reading){
			.counter = gt_run_counter(
				&t.recorder.run,
				&(struct gt_counter){.name = (char *)values[i].counter}),
			.pass = values[i].pass,
			.value = values[i].value,
			.instance_count = values[i].pair ? 2 : 1,
			.instances = values[i].pair};
		if (values[i].pass >= t.recorder.run.pass_count)
			t.recorder.run.pass_count = values[i].pass + 1;
	}
	gt_write_launch(&t.recorder.writer, &(struct gt_launch){.kernel = t.kernel,
								.sequence = t.sequence++,
								.duration_ns = ns,
								.range = GT_UNKNOWN,
								.reading_count = count,
								.readings = readings});
}

#define V(name, number, ...)                                                                       \
	{                                                                                          \
		.counter = (name), .value = (number), __VA_ARGS__                                  \
	}
#define LAUNCH(ns, ...)                                                                            \
	add(ns, (struct named[]){__VA_ARGS__},                                                     \
	    sizeof((struct named[]){__VA_ARGS__}) / sizeof(struct named))

/* A letter for the state of each value, a word for each row, longest first, and then the notices.
 */
static void expect(const char *expected)
{
	const struct gt_view view = {0};
	struct gt_text seen = {0};
	struct gt_row row;

	struct gt_runfile *file = finish_recording(&t.recorder);
	struct gt_summary *summary = gt_summary_open(file, &view);

	while (gt_summary_next(summary, &row) > 0)
		for (size_t i = 0; i < summary->columns.count; i++)
			gt_text_add(&seen, "%s%c", seen.length && !i ? " " : "",
				    "me-uS--"[row.values[i].state]);
	GT_EACH(notice, file->run.notices)
		gt_text_add(&seen, " %s", notice->code);
	gt_summary_close(summary);
	gt_runfile_close(file);
	assert_made(seen.data, expected);
}

TEST(a_dark_block_is_suspect_and_its_neighbour_is_not)
{
	begin("gfx1100", "l2_hits,l2_hit_rate,waves");
	LAUNCH(9000, V("GL2C_HIT", 0), V("GL2C_MISS", 0), V("SQ_WAVES", 32768));
	expect("SSm block-at-zero");
	begin("gfx", "FETCH_SIZE,WRITE_SIZE");
	LAUNCH(9000, V("FETCH_SIZE", 0), V("WRITE_SIZE", 0));
	expect("SS block-at-zero");
}

TEST(true_zeros_stay_measured)
{
	begin("gfx1100", "l2_hits,l2_misses");
	LAUNCH(9000, V("GL2C_HIT", 0), V("GL2C_MISS", 65536));
	expect("mm");
	begin("gfx942", "SQ_LDS_BANK_CONFLICT,WRITE_SIZE");
	LAUNCH(9000, V("SQ_LDS_BANK_CONFLICT", 0), V("WRITE_SIZE", 0));
	expect("mm");
	/* The L2 holds the data, and the kernel may touch no memory at all. */
	begin("gh100", "dram_read_bytes,dram_write_bytes,l2_requests");
	LAUNCH(9000, V("dram__bytes_read.sum", 0), V("dram__bytes_write.sum", 0),
	       V("lts__t_requests_srcunit_tex.sum", 0));
	expect("mmm");
	begin("gfx", "FETCH_SIZE");
	use_kernel("small", 64, 64);
	LAUNCH(9000, V("FETCH_SIZE", 0));
	expect("m");
}

TEST(one_kernel_at_zero_is_believed_when_another_moved_the_block)
{
	begin("gfx1100", "l2_hits,l2_misses");
	LAUNCH(9000, V("GL2C_HIT", 0), V("GL2C_MISS", 0));
	use_kernel("other", MILLION, 256);
	LAUNCH(5000, V("GL2C_HIT", 5), V("GL2C_MISS", 5));
	expect("mm mm");
}

TEST(waves_must_fit_the_shape_at_a_width_that_the_chip_has)
{
	static const struct {
		const char *chip, *counter;
		uint64_t items, group, waves;
		bool fits;
	} cases[] = {
		{"gh100", "sm__warps_launched.sum", MILLION, 256, 32768, true},
		{"gh100", "sm__warps_launched.sum", MILLION, 256, 16384, false},
		{"gh100", "sm__warps_launched.sum", 33000, 33, 2000, true},
		{"gfx1100", "SQ_WAVES", MILLION, 256, 16384, true},
		{"gfx1100", "SQ_WAVES", MILLION, 256, 32768, true},
		{"gfx1100", "SQ_WAVES", MILLION, 256, 24576, false},
		{"gfx1100", "SQ_WAVES", MILLION, 256, 65536, false},
		{"gfx942", "SQ_WAVES", MILLION, 256, 32768, false},
		{"gfx942", "SQ_WAVES", 1000, 1, 1000, true},
		{"gfx942", "SQ_WAVES", 0, 0, 77, true},
	};

	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		begin(cases[i].chip, "waves");
		use_kernel("shaped", cases[i].items, cases[i].group);
		LAUNCH(9000, V(cases[i].counter, cases[i].waves));
		expect(cases[i].fits ? "m" : "S waves-misfit");
	}
}

TEST(hits_above_requests_spoil_that_kernel_alone)
{
	begin("gh100", "l1_hit_rate,l1_hits");
	LAUNCH(9000, V("l1tex__t_sectors.sum", 1000), V("l1tex__t_sectors_lookup_hit.sum", 2070));
	use_kernel("all_hit", MILLION, 256);
	LAUNCH(5000, V("l1tex__t_sectors.sum", 1000), V("l1tex__t_sectors_lookup_hit.sum", 1000));
	expect("SS mm hits-above-requests");
}

TEST(a_part_cannot_exceed_its_whole)
{
	begin("gfx", "TCC_EA_RDREQ_sum,TCC_EA_RDREQ_32B_sum");
	LAUNCH(9000, V("TCC_EA_RDREQ_sum", 0), V("TCC_EA_RDREQ_32B_sum", 674940));
	expect("Sm part-above-whole");
	begin("gfx942", "TCC_REQ,TCC_HIT");
	LAUNCH(9000, V("TCC_REQ", 1000), V("TCC_HIT", 3000));
	use_kernel("all_hit", MILLION, 256);
	LAUNCH(5000, V("TCC_REQ", 1000), V("TCC_HIT", 1000));
	expect("SS mm part-above-whole");
}

TEST(no_rate_is_above_the_peak)
{
	for (int calibrated = 0; calibrated < 2; calibrated++) {
		begin("gh100", "dram_read_bytes");

		struct gt_pairs *properties = &t.recorder.run.devices.items[0].properties;

		gt_pairs_set(properties, calibrated ? "peak_bytes_per_second" : "memory_clock_khz",
			     calibrated ? "2990000000000" : "2619000");
		gt_pairs_set(properties, "memory_bus_bits", "5120");
		LAUNCH(2000000, V("dram__bytes_read.sum", 12e9));
		use_kernel("at_peak", MILLION, 256);
		LAUNCH(1000000, V("dram__bytes_read.sum", 3.3e9));
		expect("S m above-peak");
	}
}

TEST(a_wrapped_counter_is_suspect_and_a_large_one_is_not)
{
	begin("gfx942", "SQ_INSTS_VALU");
	LAUNCH(9000, V("SQ_INSTS_VALU", (gt_number)(UINT64_MAX - 41)));
	use_kernel("narrow", MILLION, 256);
	LAUNCH(8000, V("SQ_INSTS_VALU", UINT32_MAX - 9));
	use_kernel("large", MILLION, 256);
	LAUNCH(7000, V("SQ_INSTS_VALU", 0x1p32L));
	expect("S S m counter-wrapped");
	for (int narrow = 0; narrow < 2; narrow++) {
		begin(narrow ? "gfx1201" : "gfx1030", "SQ_INSTS_VALU");
		LAUNCH(4000000000, V("SQ_INSTS_VALU", 4.2e9 + 1e6, .pair = (double[]){4.2e9, 1e6}));
		expect(narrow ? "S counter-wrapped" : "m");
	}
}

static void set_property(const char *name, const char *value)
{
	gt_pairs_set(&t.recorder.run.devices.items[0].properties, name, value);
}

/* At 2.3 GHz the 64 waves of a WGP fill 32 bits in 29.2 ms. */
TEST(wave_cycles_are_suspect_once_a_launch_is_long_enough_to_wrap_them)
{
	static const char *const chips[] = {"gfx1100", "gfx1151", "gfx1201", "gfx1030"};

	for (size_t i = 0; i < GT_COUNT(chips); i++) {
		begin(chips[i], "SQ_WAVE_CYCLES,SQ_INSTS_VALU");
		set_property("max_engine_clk_fcompute", "2300");
		use_kernel("one wave", 32, 32);
		LAUNCH(60000000, V("SQ_WAVE_CYCLES", 1e8), V("SQ_INSTS_VALU", 1e7));
		use_kernel("too full to have wrapped", MILLION, 256);
		LAUNCH(31000000, V("SQ_WAVE_CYCLES", 8e9, .pair = (double[]){4e9, 4e9}),
		       V("SQ_INSTS_VALU", 1e7));
		use_kernel("long", MILLION, 256);
		LAUNCH(30000000, V("SQ_WAVE_CYCLES", 2e8, .pair = (double[]){1e8, 1e8}),
		       V("SQ_INSTS_VALU", 1e7));
		use_kernel("short", MILLION, 256);
		LAUNCH(29000000, V("SQ_WAVE_CYCLES", 2e8), V("SQ_INSTS_VALU", 1e7));
		expect(i < 3 ? "mm mm Sm mm counter-wrapped" : "mm mm mm mm");
	}
}

TEST(a_fault_holds_for_its_chips_and_versions_alone)
{
	static const struct {
		const char *chip, *sdk, *simds, *expected;
	} cases[] = {
		{"gfx1100", "1.1.0", "192", "mm"},  {"gfx1100", "1.1.0", "168", "em"},
		{"gfx1100", NULL, "168", "em"},     {"gfx1100", "1.3.5", "168", "mm"},
		{"gfx1100", "1.10.0", "168", "mm"}, {"gfx1151", "1.1.0", "192", "mS"},
		{"gfx1151", "1.3.0", "192", "mm"},  {"gfx1201", "1.0.0", "192", "mS"},
		{"gfx1201", NULL, "192", "mm"},
	};

	for (size_t i = 0; i < GT_COUNT(cases); i++) {
		begin(cases[i].chip, "waves,GL2C_EA_RDREQ_128B");
		if (cases[i].sdk)
			set_property("rocprofiler_sdk", cases[i].sdk);
		set_property("simd_count", cases[i].simds);
		set_property("simd_per_cu", "2");
		set_property("array_count", "12");
		set_property("cu_per_simd_array", "8");
		LAUNCH(90000, V("SQ_WAVES", 32768), V("GL2C_EA_RDREQ_128B", 65536));
		expect(cases[i].expected);
	}
}

TEST(a_ratio_across_unlike_launches_is_suspect_and_a_count_of_one_stands_for_no_row)
{
	for (int unlike = 0; unlike < 2; unlike++) {
		begin("gfx1100", "l2_hit_rate,l2_hits");
		LAUNCH(200000, V("GL2C_HIT", 3000));
		LAUNCH(unlike ? 900000 : 230000, V("GL2C_MISS", 1000, .pass = 1));
		expect(unlike ? "S- passes-unlike" : "em");
	}
}

TEST(a_milder_caveat_does_not_hide_a_suspicion)
{
	begin("gh100", "instructions");
	gt_run_caveat(&t.recorder.run, 0, 0, "smsp__inst_executed.sum", GT_ESTIMATED, "roughly");
	LAUNCH(9000, V("smsp__inst_executed.sum", 0));
	expect("S block-at-zero");
}

TEST(a_real_training_run_raises_no_doubt)
{
	struct gt_runfile *file =
		gt_runfile_open(GT_SOURCE_DIR "/tests/fixtures/h100-training.gtally");
	size_t caveats = file->run.caveats.count;

	assert_true(file->run.counters.count > 5);
	assert_int_equal(gt_judge_run(file), 0);
	assert_int_equal(file->run.caveats.count, caveats);
	gt_runfile_close(file);
}

RUN_TESTS(CASE(a_dark_block_is_suspect_and_its_neighbour_is_not), CASE(true_zeros_stay_measured),
	  CASE(one_kernel_at_zero_is_believed_when_another_moved_the_block),
	  CASE(waves_must_fit_the_shape_at_a_width_that_the_chip_has),
	  CASE(hits_above_requests_spoil_that_kernel_alone), CASE(a_part_cannot_exceed_its_whole),
	  CASE(no_rate_is_above_the_peak),
	  CASE(a_wrapped_counter_is_suspect_and_a_large_one_is_not),
	  CASE(wave_cycles_are_suspect_once_a_launch_is_long_enough_to_wrap_them),
	  CASE(a_fault_holds_for_its_chips_and_versions_alone),
	  CASE(a_ratio_across_unlike_launches_is_suspect_and_a_count_of_one_stands_for_no_row),
	  CASE(a_milder_caveat_does_not_hide_a_suspicion),
	  CASE(a_real_training_run_raises_no_doubt))

"""What data/ knows of AMD's chips and releases: corrected formulas, faults and qualifiers."""

import csv
import sqlite3

import harness
import rocm
from harness import SHARED_DATA, row

COMPUTE = SHARED_DATA / "samples/rocprofiler-compute"
OLD_INSTALL = {"ROCPROFILER_METRICS_PATH": str(SHARED_DATA / "amd/counter-defs/schema-1")}
MIB = 1 << 20


class Case(rocm.Case):
    def file(self, counters, name="in.csv"):
        """A file of rocprof with one launch of 100 us."""
        with open(self.folder / name, "w", newline="") as file:
            csv.writer(file).writerows([["Index", "KernelName", "gpu-id", *counters, "BeginNs", "EndNs"],
                                        [0, "k", 0, *counters.values(), 1000, 101000]])
        return name

    def values(self, *arguments):
        """The value and state of each metric of the only row."""
        (kernel,) = self.json(*arguments)["kernels"]
        return {name: (metric["value"], metric["state"]) for name, metric in kernel["metrics"].items()}

    def imported(self, chip, metrics, **counters):
        return self.values("import", self.file(counters), "--arch", chip, "-e", metrics)

    def counters(self, *arguments, **options):
        return {name for one in self.json("plan", *arguments, **options)["passes"] for name in one["counters"]}

    def definitions(self, text):
        (self.folder / "defs").mkdir(exist_ok=True)
        (self.folder / "defs/counter_defs.yaml").write_text(text)
        return {"ROCPROFILER_METRICS_PATH": "defs"}


class CorrectedFormulas(Case):
    """Each kernel reads 8 MiB."""

    def test_fetch_size_on_the_mi350(self):
        sizes = {"TCC_EA0_RDREQ_32B_sum": 0, "TCC_EA0_RDREQ_64B_sum": 2, "TCC_EA0_RDREQ_128B_sum": 65535}
        self.assertEqual(self.imported("gfx950", "FETCH_SIZE", **sizes), {"FETCH_SIZE": (8192, "measured")})
        as_once_counted = {"TCC_BUBBLE_sum": 0, "TCC_EA0_RDREQ_32B_sum": 0, "TCC_EA0_RDREQ_sum": 65536}
        self.assertEqual(self.imported("gfx950", "FetchSize", **as_once_counted), {"FetchSize": (8192, "estimated")})

    def test_fetch_size_on_rdna4(self):
        small = {"GL2C_EA_RDREQ_32B_sum": 4, "GL2C_EA_RDREQ_64B_sum": 0, "GL2C_EA_RDREQ_128B_sum": 1}
        for more, expected in (({"GL2C_EA_RDREQ_256B_sum": 32767}, (8192, "measured")),
                               ({"GL2C_EA_RDREQ_sum": 32772}, (8192, "measured")), ({}, (None, "suspect"))):
            self.assertEqual(self.imported("gfx1201", "FETCH_SIZE", **small, **more)["FETCH_SIZE"], expected)

    def test_bandwidth_ea_adds_the_reads_of_64_bytes(self):
        counted = {"TCC_EA0_WRREQ_sum": 0, "TCC_EA0_WRREQ_64B_sum": 0, "GRBM_GUI_ACTIVE_max": 8192}
        self.assertEqual(self.imported("gfx942", "BANDWIDTH_EA", TCC_BUBBLE_sum=32768, TCC_EA0_RDREQ_sum=98304,
                                       **counted)["BANDWIDTH_EA"], (1024, "measured"))
        self.assertEqual(self.imported("gfx950", "BANDWIDTH_EA", TCC_BUBBLE_sum=0, TCC_EA0_RDREQ_sum=65536,
                                       **counted)["BANDWIDTH_EA"], (1024, "estimated"))

    def test_what_another_tool_may_have_worked_out_by_the_old_formula_is_suspect(self):
        for chip, name, state in (("gfx950", "FETCH_SIZE", "suspect"), ("gfx1200", "FETCH_SIZE", "suspect"),
                                  ("gfx942", "BANDWIDTH_EA", "suspect"), ("gfx942", "FETCH_SIZE", "measured"),
                                  ("gfx90a", "BANDWIDTH_EA", "measured")):
            self.assertEqual(self.imported(chip, name, **{name: 4096})[name][1], state, (chip, name))

    @harness.needs_shared_data
    def test_a_real_mi350(self):
        values = self.values("report", COMPUTE / "mi350-2025", "-e", "FETCH_SIZE")
        self.assertAlmostEqual(values["FETCH_SIZE"][0], 8192, delta=20)


class Installs(Case):
    def test_a_newer_definition_wins_and_stays_with_the_run(self):
        self.install()
        env = self.definitions("FETCH_SIZE:\n  architectures:\n    gfx1100 : {expression: 3*SQ_WAVES}\n")
        self.profile("-e FETCH_SIZE,dram_read_bytes", "run=k", env=env)
        values = self.values("report")
        self.assertEqual((values["FETCH_SIZE"][0], values["dram_read_bytes"][0]), (3 * 32768, 96 * MIB))

    def test_a_counter_that_has_moved_to_another_block_is_planned_there(self):
        asked = ("plan", "--arch", "gfx1100", "GRBM_COUNT", "GRBM_GUI_ACTIVE", "SQ_WAVES")
        env = self.definitions("SQ_WAVES:\n  architectures:\n    gfx1100: {block: GRBM, event: 99}\n")
        self.assertEqual([len(self.json(*asked, env=each)["passes"]) for each in ({}, env)], [1, 2])

    @harness.needs_shared_data
    def test_an_older_one_does_not_and_its_counters_are_used(self):
        for schema in "01":
            env = {"ROCPROFILER_METRICS_PATH": str(SHARED_DATA / f"amd/counter-defs/schema-{schema}")}
            self.assertIn("TCC_EA0_RDREQ_128B", self.counters("--arch", "mi350", "FETCH_SIZE", env=env))
            self.assertIn("(TCC_EA0_RDREQ_sum - TCC_BUBBLE_sum)",
                          self.json("explain", "BANDWIDTH_EA", "--arch", "mi300x", env=env)["formulas"][0])
        sizes = {f"GL2C_EA_RDREQ_{size}B" for size in (32, 64, 128)}
        self.assertEqual(self.counters("--arch", "gfx1201", "FETCH_SIZE"), sizes | {"GL2C_EA_RDREQ_256B"})
        self.assertEqual(self.counters("--arch", "gfx1201", "FETCH_SIZE", env=OLD_INSTALL), sizes | {"GL2C_EA_RDREQ"})
        formulas = self.json("explain", "dram_read_bytes", "--arch", "gfx1201", env=OLD_INSTALL)["formulas"]
        self.assertIn("256 * GL2C_EA_RDREQ_sum", formulas[0])


class NewerChips(Case):
    def test_they_are_planned_with_no_install(self):
        for name, chip, passes in (("780M", "gfx1103", 2), ("890M", "gfx1150", 2), ("Strix Halo", "gfx1151", 2),
                                   ("gfx1250", "gfx1250", 2)):
            plan = self.json("plan", "--arch", name, "-e", "default")
            self.assertEqual((plan["arch"], len(plan["passes"])), (chip, passes))
        eight = [f"TX_VMW_REQ{end}" for end in ("", "_MISS", "_READ", "_WRITE")] + [
            f"TX_VMW_GL1_REQ_{end}" for end in ("READ", "READ_64B", "READ_128B", "WRITE")]
        self.assertEqual([len(self.json("plan", "--arch", "gfx1250", *eight, *more)["passes"])
                          for more in ([], ["TX_VMW_GATE_EN1"])], [1, 2])

    def test_they_are_counted(self):
        """The kernel reads 8 MiB. The older SDK reads half of Strix Halo's L2 channels."""
        for chip, release, state in (("gfx1103", "7.2", "measured"), ("gfx1151", "7.2", "estimated"),
                                     ("gfx1151", "10.0", "measured"), ("gfx1250", "10.0", "measured")):
            self.install(chip, release=release)
            self.profile("-e waves,dram_read_bytes", "run=k")
            self.assertEqual(self.values("report"), {"waves": (32768, "measured"), "dram_read_bytes": (8 * MIB, state)},
                             (chip, release))

    def test_matrix_operations_on_gfx1250(self):
        counts = {f"SQ_VALU_WMMA_FLOP_{kind}": 1 for kind in ("FP32", "FP16", "BF16", "FP8", "FP6", "FP4")}
        self.assertEqual(self.imported("gfx1250", "flops_tensor", **counts)["flops_tensor"][0],
                         128 + 2 * 2048 + 4096 + 2 * 8192)

    def test_a_product_is_shown_as_it_was_named(self):
        for command in "plan", "explain":
            self.assertIn("gfx1100 (RX 7900 XT)", self.gputally(command, "waves", "--arch", "radeon rx7900xt").stdout)

    def test_registers_are_corrected_once_where_the_sdk_had_them_wrong(self):
        self.install("gfx90a")
        self.gputally("stat", "--sysfs", self.machine.sysfs, "--per-kernel", "0", "-o", "run.gtally", "--",
                      rocm.SCRIPT, "run=k")
        for chip, sdk, expected in (("gfx950", "1.3.0", 128), ("gfx950", "1.3.2", 64), ("gfx908", "1.3.2", 32),
                                    ("gfx90a", "1.1.0", 64)):
            with sqlite3.connect(self.folder / "run.gtally") as database:
                database.execute("UPDATE kernels SET registers = 64")
                database.execute("UPDATE sources SET chip = ?", [chip])
                database.execute("UPDATE pairs SET value = ? WHERE key = 'rocprofiler_sdk'", [sdk])
            self.gputally("report", "run.gtally", "-o", "copy.gtally")
            for path in "run.gtally", "copy.gtally":
                self.assertEqual(row(self.json("report", path), "k")["registers"], expected, (chip, sdk, path))


class OtherToolsNames(Case):
    def test_a_sum_stands_for_its_counter_and_not_for_its_instances(self):
        self.assertEqual(self.imported("gfx90a", "TCC_HIT,TCC_HIT_max,TCC_HIT[1]", TCC_HIT_sum=640),
                         {"TCC_HIT": (640, "measured"), "TCC_HIT_max": (None, "not_collected"),
                          "TCC_HIT[1]": (None, "not_collected")})

    def test_single_instances_give_extremes_and_a_mean_and_no_sum(self):
        asked = "TCC_HIT_max,TCC_HIT_min,TCC_HIT_avr,TCC_HIT_sum"
        some = {"TCC_HIT[0]": 20, "TCC_HIT[1]": 60, "TCC_HIT[5]": 10}
        self.assertEqual(list(self.imported("gfx90a", asked, **some).values()),
                         [(60, "estimated"), (10, "estimated"), (30, "estimated"), (None, "not_collected")])
        whole = {f"TCC_HIT[{channel}]": channel for channel in range(32)}
        self.assertEqual(self.imported("gfx90a", "TCC_HIT_max", **whole), {"TCC_HIT_max": (31, "measured")})

    def test_a_latency_finds_the_accumulator_after_its_level(self):
        self.assertEqual(self.imported("gfx90a", "VmemLatency", SQ_INSTS_VMEM=10, SQ_INST_LEVEL_VMEM=0,
                                       SQ_ACCUM_PREV_HIRES=7000), {"VmemLatency": (700, "measured")})

    def test_a_number_after_a_name_suggests_the_instance(self):
        refusal = self.gputally("explain", "TCC_EA_RDREQ0", "--arch", "mi100", status=2).stderr
        self.assertIn("did you mean TCC_EA_RDREQ[0]", refusal)

    @harness.needs_shared_data
    def test_a_bandwidth_across_passes_follows_from_its_row(self):
        run = self.json("report", COMPUTE / "mi300x-2025", "--by", "launch", "-e", "memory")
        self.assertEqual(len(run["kernels"]), 3)
        for kernel in run["kernels"]:
            read, written, rate = (kernel["metrics"][f"dram_{name}"]["value"]
                                   for name in ("read_bytes", "write_bytes", "bandwidth"))
            self.assertAlmostEqual(rate * kernel["time_ns"]["mean"] / 1e9 / (read + written), 1)

    @harness.needs_shared_data
    def test_a_profile_without_the_l2s_cycles_gets_a_verdict(self):
        for folder in "mi300x-2025", "mi350-2025":
            self.assertTrue(self.json("report", COMPUTE / folder)["kernels"][0]["advice"]["findings"], folder)


class Qualifiers(Case):
    def test_every_format_marks_them(self):
        name = self.file({"SQ_LDS_CMD_FIFO_FULL": 70, "TCC_BUSY_sum": 500, "SQ_WAVES": 9})
        self.gputally("import", name, "--arch", "mi350")
        asked = ("report", "--define", "per_wave = SQ_LDS_CMD_FIFO_FULL / waves",
                 "-e", "per_wave,TCC_BUSY_sum,waves")
        expected = {"per_wave": ["nondeterministic", "unwindowed"], "TCC_BUSY_sum": ["unwindowed"], "waves": []}
        metrics = row(self.json(*asked), "k")["metrics"]
        self.assertEqual({name: metric.get("qualifiers", []) for name, metric in metrics.items()}, expected)
        lines = csv.DictReader(self.gputally(*asked, "-f", "csv").stdout.splitlines())
        self.assertEqual({line["metric"]: line["qualifiers"].split() for line in lines}, {"time_ns": [], **expected})
        table = self.gputally(*asked).stdout
        self.assertRegex(table, r"500# +9 ")
        self.assertIn("# unwindowed (per_wave, TCC_BUSY_sum)", table)

    def gate(self, name, before, after, status):
        """Each side has a launch for each of its values."""
        for side, values in ("a.csv", before), ("b.csv", after):
            (self.folder / side).write_text(f"Index,KernelName,gpu-id,{name}\n" + "".join(
                f"{index},k,0,{value}\n" for index, value in enumerate(values)))
            self.gputally("import", side, "--arch", "mi350")
        return self.json("diff", "-e", name, "--fail-on", f"{name}>0.1%", status=status)["kernels"][0]["metrics"][name]

    def test_diff_does_not_take_them_for_exact(self):
        self.assertEqual(self.gate("SQ_INSTS_SALU", [100000] * 3, [100200] * 3, 1)["verdict"], "higher")
        for name, qualifier in ("SQ_INSTS_LDS_LOAD", "emulated"), ("SQ_ACTIVE_INST_VALU2", "nondeterministic"):
            change = self.gate(name, [100000] * 3, [100200] * 3, 0)
            self.assertNotEqual(change["verdict"], "higher")
            self.assertEqual(change["qualifiers"], [qualifier])
            self.assertEqual(self.gate(name, [100000] * 3, [150000] * 3, 1)["verdict"], "higher")
        self.assertEqual(self.gate("SQ_ACTIVE_INST_VALU2", [100000], [150000], 2)["verdict"], "unsure")
        self.assertRegex(self.gputally("diff", "--all").stdout, r"(?s)100,000#.*# nondeterministic")

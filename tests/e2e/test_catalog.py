"""list, explain and plan, counter files, and definitions of users and of ROCm."""

import csv
import json

import harness
import rocm
from harness import SHARED_DATA, row

PORTABLE = ("work_items waves instructions cycles occupancy flops l1_requests l1_hits l1_misses l1_hit_rate "
            "l2_requests l2_hits l2_misses l2_hit_rate dram_read_bytes dram_write_bytes dram_bandwidth "
            "shared_bank_conflicts arithmetic_intensity").split()
NO_L1 = {"l1_requests", "l1_hits", "l1_misses", "l1_hit_rate"}
NO_FLOPS = {"flops", "arithmetic_intensity"}
NO_WRITES = {"dram_write_bytes", "dram_bandwidth"}
UNSUPPORTED = {"gfx908": NO_FLOPS, "gfx90a": set(), "gfx942": set(), "gfx950": set(),
               "gfx1030": NO_L1 | NO_FLOPS, "gfx1100": NO_L1 | NO_FLOPS,
               "gfx1103": NO_L1 | NO_FLOPS, "gfx1150": NO_FLOPS, "gfx1151": NO_FLOPS,
               "gfx1201": NO_FLOPS | NO_WRITES, "gfx1250": NO_FLOPS | NO_WRITES | {"shared_bank_conflicts"}}


class Case(rocm.Case):
    def write(self, name, text, encoding="utf-8"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode(encoding))
        return name

    def passes(self, *arguments, **options):
        return [set(one["counters"]) for one in self.json("plan", *arguments, **options)["passes"]]

    def refusal(self, *arguments):
        return self.gputally(*arguments, status=2).stderr


class Listing(Case):
    def names(self, *arguments):
        return [metric["name"] for metric in self.json("list", *arguments)["metrics"]]

    def test_the_best_match_is_first_and_the_glossary_is_searched(self):
        self.assertEqual(self.names("l2", "miss", "--arch", "mi300x")[:3],
                         ["l2_misses", "TCC_MISS", "TCC_MISS_sum"])
        self.assertEqual(self.names("fetch_size", "--arch", "gfx1100")[0], "FETCH_SIZE")
        self.assertIn("TCP_UTCL1_REQUEST", self.names("tlb", "--arch", "mi350"))
        self.assertEqual(self.names("nonesuch", "--arch", "mi350"), [])

    def test_block_and_kind(self):
        self.assertEqual(self.names("--arch", "gfx1100", "--block", "grbm", "--kind", "counter"),
                         ["GRBM_COUNT", "GRBM_GUI_ACTIVE"])
        self.assertIn("GL2C", self.refusal("list", "--arch", "gfx1100", "--block", "TCC"))

    def test_every_name_is_described_and_every_block_explained(self):
        blocks = set()
        for chip, lacking in UNSUPPORTED.items():
            with self.subTest(chip):
                metrics = self.json("list", "--arch", chip)["metrics"]
                self.assertEqual([m["name"] for m in metrics if not m["description"] or not m["unit"]], [])
                self.assertLessEqual(set(PORTABLE), {m["name"] for m in metrics if m["kind"] == "portable"})
                self.assertEqual({m["name"] for m in metrics if m["unsupported"]} & set(PORTABLE), lacking)
                blocks |= {m["block"] for m in metrics if m["block"]}
        for term in blocks | {"EA", "xcc", "LTS"}:
            self.assertEqual(self.json("explain", term, "--arch", "mi350")["kind"], "term")

    def test_explain_goes_down_to_counters_and_across_vendors(self):
        about = self.json("explain", "dram_write_bytes", "--arch", "mi300x")
        self.assertEqual((about["unit"], about["passes"]), ("bytes", 1))
        self.assertEqual(about["counters"], ["TCC_EA0_WRREQ", "TCC_EA0_WRREQ_64B"])
        self.assertIn("dram__bytes_write.sum", about["counterparts"][0])
        self.assertIn("write-back", about["traps"][0])
        self.assertIn("L0", self.gputally("explain", "l1_hits", "--arch", "gfx1100").stdout)
        self.assertIn("TD <- TCP", self.gputally("explain", "TCC", "--arch", "gfx1100").stdout)
        self.assertIn("gfx1100", self.json("explain", "TCC_HIT", "--arch", "gfx1100")["unsupported"])
        self.assertIn("FETCH_SIZE", self.refusal("explain", "FETCH_SZE", "--arch", "gfx1100"))

    @harness.needs_shared_data
    def test_the_mi350s_counters_are_explained_whole(self):
        names, qualified = (SHARED_DATA / "mi350-counters.txt").read_text().split(), set()
        for name in names:
            about = self.json("explain", name, "--arch", "mi350")
            self.assertTrue(about["description"] and about["divide_by"] and about["high"] and about["traps"], name)
            if {"nondeterministic", "unwindowed", "emulated"} & set(about["qualifiers"]):
                qualified.add(name)
        self.assertEqual((len(names), len(qualified)), (152, 18))

    def test_explain_says_how_to_read_a_counter(self):
        latency = self.gputally("explain", "TCP_TCC_READ_REQ_LATENCY_sum", "--arch", "mi350").stdout
        self.assertRegex(latency, r"(?s)Divide by +TCP_TCC_READ_REQ plus.*When high.*Qualifiers +unwindowed")
        self.assertIn("SPI_CS2_BUSY", self.json("explain", "SPI_CSQ_P2_Q5_OCCUPANCY", "--arch", "mi350")["divide_by"])
        self.assertIn("GL2C_MISS", self.json("explain", "GL2C_HIT", "--arch", "gfx1151")["divide_by"])
        thrashing = self.json("explain", "TCP_UTCL1_THRASHING_STALL", "--arch", "mi350")
        self.assertIn("MECO", thrashing["related"])
        for term in *thrashing["related"], "not windowed", "SMFMA", "pipe", "chunk":
            self.assertEqual(self.json("explain", term, "--arch", "mi350")["kind"], "term")


class Planning(Case):
    def test_the_sizes_that_stop_rocprofv3_take_two_passes(self):
        plan = self.json("plan", "--arch", "RX 7900 XTX", "-e", "FETCH_SIZE,WRITE_SIZE")
        self.assertEqual((plan["arch"], plan["lower_bound"], plan["split_metrics"]), ("gfx1100", 2, []))
        self.assertEqual([len(one["counters"]) for one in plan["passes"]], [4, 2])
        self.assertEqual(plan["passes"][1]["forced_by"], ["GL2C"])
        self.assertEqual(len(self.passes("--arch", "mi200", "-e", "FETCH_SIZE,WRITE_SIZE")), 1)

    def test_fewest_parts_ratios_and_says_which(self):
        asked = ("--arch", "mi200", "-e", "CpUtil,TaUtil,SpiUtil")
        self.assertEqual([one & {"GRBM_GUI_ACTIVE"} for one in self.passes(*asked)], [{"GRBM_GUI_ACTIVE"}] * 3)
        fewest = self.json("plan", *asked, "--passes-for", "fewest")
        self.assertEqual((len(fewest["passes"]), fewest["split_metrics"]), (2, ["TaUtil", "SpiUtil"]))

    def test_names_of_instances_share_their_counter(self):
        self.assertEqual(self.passes("--arch", "mi200", "TCC_HIT[3]", "TCC_HIT[0-31]", "TCC_HIT_avr", "SQ:4"),
                         [{"TCC_HIT", "SQ_WAVES"}])
        plan = self.json("plan", "--arch", "mi200", "TCC_HIT[32]")
        self.assertIn("0 to 31", plan["unsupported"]["TCC_HIT[32]"])

    def test_two_names_of_one_event_never_meet(self):
        self.assertEqual(len(self.passes("--arch", "mi100", "TCC_EA0_WRREQ_STALL", "TCC_EA_WRREQ_STALL")), 2)

    def test_the_machine_is_the_default_and_mistakes_are_named(self):
        self.assertEqual(self.json("plan", "--sysfs", self.install("gfx90a").sysfs)["arch"], "gfx90a")
        self.assertIn("TCC_HIT_sum", self.refusal("plan", "--arch", "mi200", "TCC_HITT_sum"))
        self.assertIn("MI300X", self.refusal("plan", "--arch", "mi300xx"))


class CounterFiles(Case):
    FORMS = {
        "lines": "# sizes\npmc : SQ_WAVES, TCC_HIT[0]  # why\n\npmc:GRBM_COUNT\ngpu:\nrange:\n",
        "names": "SQ_WAVES\nTCC_HIT_sum\nGRBM_COUNT",
        "tags": '<metric\n # why\n name=SQ:4,TCC_HIT[1],\n GRBM_COUNT></metric>\n<metric range="" kernel=""/>',
        "yaml": "jobs:\n  -\n    pmc: [SQ_WAVES]\n    output_file:\n  - pmc_groups: [[TCC_HIT], [GRBM_COUNT]]\n",
        "json": '{\n\t"jobs": [{"pmc": ["SQ_WAVES", "TCC_HIT", "GRBM_COUNT"]}]\n}',
    }

    def test_every_form_as_any_editor_saves_it(self):
        for form, text in self.FORMS.items():
            for encoding, end in ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"):
                with self.subTest(form=form, encoding=encoding):
                    path = self.write("input", text.replace("\n", end), encoding)
                    self.assertEqual(self.passes("--arch", "mi200", "-i", path),
                                     [{"SQ_WAVES", "TCC_HIT", "GRBM_COUNT"}])

    def test_errors_name_file_and_line(self):
        for text, message in (("pmc: A\npcm: B\n", "in:2: unknown key 'pcm'"), ("\nrange: 9:3\n", "in:2: range"),
                              ("<metric\nname=\"A>", "in:2: the quote"), ("jobs:\n  - 5\n", "in:2: a job is"),
                              ("# nothing\n", "asks for nothing"), ("pmc: A\0", "not text")):
            self.assertIn(message, self.refusal("plan", "--arch", "mi200", "-i", self.write("in", text)))

    def test_the_accumulator_takes_the_counter_before_it(self):
        path = self.write("in", "pmc: SQ_LEVEL_WAVES SQ_ACCUM_PREV_HIRES")
        self.assertEqual(self.passes("--arch", "mi200", "-i", path),
                         [{"SQ_LEVEL_WAVES"}, {"accumulate(SQ_LEVEL_WAVES,HIGH_RES)"}])

    def test_the_accumulator_by_itself_is_not_believed(self):
        self.install()
        metrics = row(self.profile("-e SQ_ACCUM_PREV,SQ_WAVES", "run=k"), "k")["metrics"]
        self.assertEqual([metric["state"] for metric in metrics.values()], ["suspect", "measured"])

    def test_stat_takes_the_counters_and_the_filters(self):
        self.install()
        path = self.write("in", "pmc: SQ_WAVES\nkernel: a+ c\nrange: 1:\ngpu: 0 7\n")
        run = self.profile(f"-i {path}", "times=3 run=a+ run=aa run=c")
        self.assertEqual({kernel["name"]: kernel["launches"] for kernel in run["kernels"]}, {"a+": 2, "c": 3})
        self.assertEqual(row(run, "c")["metrics"]["SQ_WAVES"]["value"], 32768)

    @harness.needs_shared_data
    def test_real_files(self):
        with open(SHARED_DATA / "samples/expected.tsv") as file:
            rows = [fields for fields in csv.reader(file, delimiter="\t") if fields[1] == "input"]
        self.assertGreater(len(rows), 15)
        for fields in rows:
            with self.subTest(fields[0]):
                plan = self.json("plan", "--arch", "mi200", "-i", SHARED_DATA / "samples" / fields[0])
                seen = {name for one in plan["passes"] for name in one["metrics"]}
                expected = {name.split(":device")[0].replace("SQ_ACCUM_PREV_HIRES", "accumulate(SQ_LEVEL_WAVES,HIGH_RES)")
                            for name in fields[6].split(",") if name}
                self.assertEqual(seen | set(plan["unsupported"]), expected)


class Definitions(Case):
    def test_a_run_keeps_them_and_an_old_run_takes_new_ones(self):
        self.install()
        path = self.write("mine.yaml", "metrics:\n  per_wave: {formula: dram_read_bytes / waves, unit: bytes}\n"
                                       "  never: waves / (waves - waves)\n"
                                       "  elsewhere: {formula: waves, chips: [gfx9*]}\n")
        run = self.profile(f"--define {path} -e per_wave,never,elsewhere", "run=k")
        (self.folder / path).unlink()
        for metrics in row(run, "k")["metrics"], row(self.json("report"), "k")["metrics"]:
            self.assertEqual((metrics["per_wave"]["value"], metrics["per_wave"]["unit"]), (256, "bytes"))
            self.assertEqual((metrics["never"]["value"], metrics["never"]["state"]), (None, "undefined"))
            self.assertEqual(metrics["elsewhere"]["state"], "unsupported")
        later = self.json("report", "--define", "twice = 2 * per_wave")
        self.assertEqual(row(later, "k")["metrics"]["twice"]["value"], 512)

    def test_errors_name_file_and_line_before_the_program_starts(self):
        self.install()
        for text, message in (("a: 1\nb: c\nc: b + 1\n", "m.yaml:2: b is defined in terms of itself"),
                              ("a: 1\nb: SQ_WAVS\n", "m.yaml:2: b: unknown metric 'SQ_WAVS'; did you mean SQ_WAVES"),
                              ("a: 1 +\n", "m.yaml:1: a: expected"), ("a: {formla: 1}\n", "m.yaml:1: a has the unknown")):
            refused = self.gputally("stat", "--sysfs", self.machine.sysfs, "--define", self.write("m.yaml", text),
                                    "--", "touch", "ran", status=125)
            self.assertIn(message, refused.stderr)
            self.assertFalse((self.folder / "ran").exists())

    def test_an_install_teaches_a_newer_chip(self):
        files = {
            "list/counter_defs.yaml": json.dumps({"rocprofiler-sdk": {"counters": [
                {"name": "TCP_REQ", "definitions": [{"architectures": ["gfx1170"], "block": "TCP", "event": 9}]}]}}),
            "map/counter_defs.yaml": "schema-version: 1\nTCP_REQ:\n  architectures:\n"
                                     "    gfx1171/gfx1170: {block: TCP, event: 9}\n",
            "xml/basic_counters.xml": '<gfx11>\n<metric name="TCP_REQ" block=TCP event=9></metric>\n</gfx11>',
        }
        self.assertIn("no counter definitions for gfx1170", self.refusal("plan", "--arch", "gfx1170"))
        for path, text in files.items():
            env = {"ROCPROFILER_METRICS_PATH": self.write(path, text).split("/")[0]}
            self.assertEqual(self.passes("--arch", "gfx1170", "l1_requests", env=env), [{"TCP_REQ"}])

    def test_a_formula_of_the_install_is_kept_in_the_run(self):
        self.install()
        self.write("defs/counter_defs.yaml", "NEWER:\n  architectures:\n    gfx1100 : {expression: 3*SQ_WAVES}\n")
        self.profile("-e NEWER", "run=k", env={"ROCPROFILER_METRICS_PATH": "defs"})
        self.assertEqual(row(self.json("report"), "k")["metrics"]["NEWER"]["value"], 3 * 32768)

    @harness.needs_shared_data
    def test_all_of_amds_own_files_read_as_definitions(self):
        for path in ("counter-defs/schema-0/counter_defs.yaml", "counter-defs/schema-1/counter_defs.yaml",
                     "xml/rocprof-v1/metrics.xml", "xml/rocprof-v2/derived_counters.xml",
                     "xml/sdk-6.2/derived_counters.xml"):
            with self.subTest(path):
                env = {"ROCPROFILER_METRICS_PATH": str((SHARED_DATA / "amd" / path).parent)}
                listing = self.gputally("list", "--arch", "mi100", "-f", "json", env=env)
                self.assertEqual(listing.stderr, "")
                self.assertIn("FETCH_SIZE", listing.stdout)
        env = {"ROCPROFILER_METRICS_PATH": str(SHARED_DATA / "amd/xml/rocprof-v1")}
        self.assertEqual(self.passes("--arch", "gfx1170", "L2CacheHit", env=env), [{"GL2C_HIT", "GL2C_MISS"}])

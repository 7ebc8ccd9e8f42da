"""`import`, on traces, databases, folders and compressed files."""

import contextlib
import gzip
import json
import random
import shutil
import sqlite3

from harness import notices, row
from importing import CASES, SEEDS, Importing, times, values

TORCH = SEEDS / "import_torch_trace" / "trace.json"
NSYS = SEEDS / "import_nsys_sqlite" / "report.sqlite"
NSYS_CSV = SEEDS / "import_nsys_trace" / "trace.csv"
GEMM = 'void gemm<"a", é>'


def ranges(run):
    return {kernel["range"]: kernel["launches"] for kernel in run["kernels"] if kernel["kind"] == "kernel"}


def totals(run, part, *fields):
    return {total["name"]: [total[field] for field in fields] for total in run["trace"][part]}


class Torch(Importing):
    def test_kernels_copies_and_ranges_in_any_order(self):
        head, *events, tail = TORCH.read_text().replace("\n],", ",\n],").split("\n", 14)
        for seed in range(3):
            text = head + "".join(events) + "{}" + tail
            run = self.json("report", self.write("trace.json", text))
            gemm = row(run, GEMM)
            self.assertEqual([gemm[key] for key in ("work_items", "group_size", "registers", "shared_bytes")],
                             [[512, 2, 1], [128, 1, 1], 22, 512])
            self.assertEqual(times(gemm, "sum", "state", "serialised"), [2081, "measured", False])
            self.assertEqual([(one["index"], one["name"], one["arch"]) for one in run["devices"]],
                             [(1, "NVIDIA H100", "gh100")])
            self.assertEqual(totals(run, "copies", "bytes"), {"copy device to host": [2048]})
            self.assertEqual(ranges(self.json("report", "trace.json", "--by", "range")),
                             {"step/forward": 1, "step": 2, None: 1})
            random.Random(seed).shuffle(events)

    def callers(self, events):
        run = self.json("report", self.write("trace.json", json.dumps({"schemaVersion": 1, "traceEvents": events})))
        keys = "op", "phase", "model", "module", "file", "line"
        return {one["name"]: [(one["caller"] or {}).get(key) for key in keys] for one in run["kernels"]}

    def test_callers_in_any_order(self):
        events = json.loads(TORCH.with_name("callers.json").read_text())["traceEvents"]
        layer = ["Net", "Linear_1", "my (old)/net.py", 12]
        for seed in range(3):
            self.assertEqual(self.callers(events), {
                "product": ["aten::addmm", "forward", *layer], "gradient": ["aten::mm", "backward", *layer],
                "update": ["aten::add_", "optimizer", None, None, "train.py", 1], "elsewhere": [None] * 6})
            random.Random(seed).shuffle(events)

    def test_a_number_that_two_threads_used_joins_nothing(self):
        events = json.loads(TORCH.with_name("callers.json").read_text())["traceEvents"]
        twin = [{**event, "tid": 20} for event in events if event["tid"] == 9 and event["cat"] != "cuda_runtime"]
        self.assertEqual(self.callers(events + twin)["gradient"], ["aten::mm", "backward"] + [None] * 4)

    def test_a_graph_has_its_kernels(self):
        run = self.json("report", TORCH)
        self.assertEqual((row(run, "node")["launches_in_graphs"], times(row(run, "graph of 2 kernels"), "sum")),
                         (2, [10000]))

    def test_each_rank_is_a_process(self):
        self.write("job/3.json", TORCH.read_text())
        self.write("job/4.json.gz", gzip.compress(TORCH.read_bytes().replace(b'"rank": 3', b'"rank": 4')))
        run = self.json("report", "job", "--by", "process")
        self.assertEqual(sorted((one["rank"], one["pid"], one["launches"]) for one in run["kernels"]
                                if one["kind"] == "kernel"),
                         [(3, 50, 4), (4, 50, 4)])

    def test_rocm_gives_some_grids_in_work_items(self):
        run = self.seed("torch_trace/rocm.json")
        self.assertEqual((run["devices"][0]["vendor"], run["devices"][0]["arch"]), ("amd", "gfx942"))
        self.assertEqual([row(run, name)["work_items"][0] for name in ("Cijk", "add")], [1024, 262144])

    def test_counters_come_without_their_made_up_times(self):
        scale = row(self.json("report", CASES / "torch_counters.json"), "scale", launches=2)
        self.assertEqual(values(scale, "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", field="counted_sum")
                         + times(scale, "sum"), [12288, None])
        scale = row(self.json("report", CASES / "torch_trace.json"), "scale", launches=2, work_items=[4096, 1, 1])
        self.assertEqual(times(scale, "sum"), [4000])

    def test_a_long_trace_reports_the_same_from_its_digest(self):
        chance = random.Random(1)
        events = [{"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "ts": 100 * n + delay,
                   "dur": chance.randrange(1, 40), "args": {"correlation": n, "pad": '\\"' * chance.randrange(9)}}
                  for n in range(11000)
                  for category, name, delay in (("cuda_runtime", "cudaLaunchKernel", 0), ("kernel", "k", 45))]
        self.gputally("import", self.write("long.json", json.dumps({"traceEvents": events})), "-o", "long.gtally")
        quick = self.json("report", "long.gtally")
        self.assertEqual(times(row(quick, "k", launches=11000), "sum"),
                         [1000 * sum(event["dur"] for event in events[1::2])])
        with contextlib.closing(sqlite3.connect(self.folder / "long.gtally")) as database, database:
            self.assertGreater(database.execute("DELETE FROM trace_digest").rowcount, 1)
        self.assertEqual(self.json("report", "long.gtally")["trace"], quick["trace"])

    def test_a_damaged_trace(self):
        text = TORCH.read_text()
        run = self.json("report", self.write("cut.json", text[:text.index("other_thread")]))
        self.assertEqual((len(run["kernels"]), "file-cut-off" in notices(run)), (1, True))
        self.assertIn("x:11: an event is not valid",
                      self.refusal(self.write("x", text.replace('"other_thread"', '"a"b""'))))
        self.assertIn("ProfilerActivity.CUDA", self.refusal(self.write("x", text.replace('"kernel"', '"cpu_op"'))))


class NsightSystems(Importing):
    def test_the_database(self):
        run = self.json("import", NSYS)
        scale = row(run, "scale", launches=2, work_items=[256, 2, 1], shared_bytes=128, symbol="_Z5scalePfi")
        self.assertEqual(times(scale, "sum") + times(row(run, "CUDA graph 2"), "sum"), [4000, 2000])
        self.assertIn("--cuda-graph-trace=node", notices(run)["graphs-unopened"])
        self.assertEqual([(one["index"], one["name"]) for one in run["devices"]], [(1, "NVIDIA L4")])
        self.assertEqual(totals(run, "copies", "bytes"), {"copy host to device": [4096]})
        self.assertEqual(set(totals(run, "calls")), {"cudaLaunchKernel", "cudaGraphLaunch"})
        self.assertEqual(ranges(self.json("report", "--by", "range")), {"outer/inner": 1, "outer": 1, None: 1})
        self.gputally("report", "-o", "run.gtally")
        self.assertNotIn(b"hunter2", (self.folder / "run.gtally").read_bytes())
        self.assertEqual(times(row(self.json("report", CASES / "nsys_export.sqlite"), "scale", launches=2), "sum"),
                         [4000])

    def test_the_tables(self):
        for path, total in (NSYS_CSV, 4000), (SEEDS / "import_nsys_summary/stats.csv", 3000):
            run = self.json("report", path)
            self.assertEqual(times(row(run, "scale", work_items=[256, 2, 1]), "sum"), [total])
            self.assertLessEqual({kernel["name"] for kernel in run["kernels"]}, {"scale(float *, int)", "fill"})
        run = self.json("report", CASES / "nsys_kern_sum.csv")
        self.assertEqual([(one["launches"], *times(one, "sum", "min")) for one in run["kernels"]],
                         [(3, 3000, 900), (2, 1000, 400)])

    def test_one_run_in_several_forms_counts_once(self):
        summary = (CASES / "nsys_kern_sum.csv").read_text()
        for name, content in (("r.sqlite", NSYS.read_bytes()), ("r_cuda_gpu_trace.csv", NSYS_CSV.read_text()),
                              ("r_cuda_gpu_kern_sum.csv", summary), ("r.nsys-rep", "\0\0")):
            self.write(f"out/{name}", content)
        for path in "out", self.write("both.csv", NSYS_CSV.read_text() + "\n" + summary):
            self.assertEqual(row(self.json("report", path), "scale")["launches"], 2)


class NsightCompute(Importing):
    def test_the_raw_page_of_the_gui(self):
        page = (CASES / "ncu_gui_one_result.csv").read_text(encoding="utf-8-sig")
        twice = "".join(line + line[line.index(","):].replace(",0", ",1" if line[:3] == "ID," else ",0") + "\n"
                        for line in page.splitlines())
        for content, launches in (page, 1), (twice, 2), (page + page, 2):
            scale = row(self.json("report", self.write("page.csv", content)), "scale", launches=launches,
                        work_items=[512, 512, 1], group_size=[16, 16, 1])
            self.assertEqual(times(scale, "mean") + values(scale, "dram_read_bytes", "smsp__inst_executed.sum"),
                             [1250000, 2100000, 12345678])


class Rocm(Importing):
    def database(self, readings, script=""):
        """A database of one launch of 64 waves, whose counters have these rows."""
        self.gputally("report", CASES / "spm_samples.csv", "-f", "rocpd", "-o", "made.db")
        with contextlib.closing(sqlite3.connect(self.folder / "made.db")) as database, database:
            [(end,)] = database.execute("SELECT value FROM rocpd_metadata WHERE tag = 'uuid'")
            database.executescript(f"DELETE FROM rocpd_pmc_event{end}; DELETE FROM rocpd_info_pmc{end};")
            for name, value in readings:
                number = [name for name, _ in readings].index(name)
                database.execute(f"REPLACE INTO rocpd_info_pmc{end} (id, name) VALUES (?, ?)", (number, name))
                database.execute(f"INSERT INTO rocpd_pmc_event{end} (event_id, pmc_id, value) VALUES (1, ?, ?)",
                                 (number, value))
            database.executescript(script.format(end))
        return row(self.json("report", "made.db", "--arch", "gfx90a"), "scale", launches=1)

    def test_replayed_passes_are_not_added_up(self):
        scale = self.database([("SQ_WAVES", 32), ("SQ_WAVES", 32), ("TCC_HIT_sum", 30), ("TCC_HIT_sum", 31),
                               ("SQ_WAVES", 32), ("SQ_WAVES", 32), ("TCC_MISS_sum", 30)])
        self.assertEqual(values(scale, "waves", "TCC_HIT_sum", "l2_hit_rate"), [64, 30, 50])
        self.assertEqual(values(scale, "waves", "l2_hit_rate", field="state"), ["measured", "estimated"])
        scale = row(self.json("report", CASES / "rocpd_replay.db"), "scale")
        self.assertEqual(values(scale, "TCC_HIT_sum", "l2_hit_rate", field="state"), ["suspect"] * 2)

    def test_streamed_counters_are(self):
        scale = self.database([("SQ_WAVES", 10), ("TCC_HIT", 1), ("SQ_WAVES", 54), ("TCC_HIT", 2)],
                              "ALTER TABLE rocpd_pmc_event{} ADD sample_id DEFAULT 1")
        self.assertEqual(values(scale, "waves", "TCC_HIT"), [64, 3])
        header, *rows = (CASES / "spm_samples.csv").read_text().splitlines(keepends=True)
        mixed = header + "".join(line + line.replace('",1,1,', '",2,2,') for line in rows)
        self.assertEqual(values(row(self.json("report", self.write("spm.csv", mixed)), "scale", launches=2), "waves",
                                "SQ_WAVES"), [64, 64])
        counted = (CASES / "launch_3d.json").read_text().replace('"counter_collection"', '"spm_counter_collection"')
        document = json.loads(counted)
        document["rocprofiler-sdk-tool"][0]["callback_records"]["spm_counter_collection"] *= 3
        scale = row(self.json("report", self.write("spm.json", json.dumps(document))), "scale", launches=1)
        self.assertEqual(values(scale, "TCC_HIT"), [90])

    def test_a_traces_database_keeps_its_timeline(self):
        self.gputally("report", NSYS, "-f", "rocpd", "-o", "made.db")
        run = self.json("report", "made.db", "--by", "range")
        self.assertEqual((ranges(run), totals(run, "copies", "bytes")),
                         ({"outer/inner": 1, "outer": 1, None: 1}, {"copy host to device": [4096]}))

    def test_a_workload_with_a_file_for_each_pass(self):
        work = shutil.copytree(CASES / "workload_2026", self.folder / "work")
        shutil.copy(work / "results_pmc_perf_0.csv", work / "ml_api_trace_pmc_perf_0_counter_collection.csv")
        shutil.copy(CASES / "workload_gz/results_pmc_perf_0.csv.gz", work / "results_pmc_perf_1.csv.gz")
        shutil.copy(SEEDS / "import_rocprof_roofs/roofline.csv", work)
        run = self.json("report", work)
        scale, [device] = row(run, "scale", launches=1), run["devices"]
        self.assertEqual((device["name"], device["arch"], float(device["properties"]["peak_bytes_per_second"])),
                         ("MI350", "gfx950", 1388.7961e9))
        self.assertEqual(values(scale, "cycles", "waves") + values(scale, "cycles", field="state"),
                         [200000, 16384, "estimated"])
        self.assertIn("ml_api_trace_pmc_perf_0_counter_collection.csv", notices(run)["files-left-out"])
        self.assertNotIn("pid -1", self.gputally("report", work, "-f", "html").stdout
                         + self.gputally("report", work, "-f", "chrome").stdout)

    def test_an_apus_description_has_more_cells_than_headings(self):
        path = self.write("sysinfo.csv", "workload_path,hostname,gpu_arch,se_per_gpu,sa_per_se\nw,h,gfx1151,2,2,8,4\n")
        self.assertEqual(self.json("report", path)["devices"][0]["properties"]["array_count"], "4")

    def test_a_missing_input_is_named(self):
        run = self.json("report", CASES / "missing_input.csv", "--arch", "gfx90a", "-e", "dram_read_bytes,FETCH_SIZE")
        for why in values(row(run, "scale"), "dram_read_bytes", "FETCH_SIZE", field="why"):
            self.assertRegex(why, r"lacks TCC_EA_RDREQ(_32B)?, TCC_EA_RDREQ(_32B)?; have its profiler count")
        self.assertEqual(self.json("log")["entries"], [])


class Files(Importing):
    def test_compressed_files_read_like_the_plain_one(self):
        text, packed = NSYS_CSV.read_bytes(), (SEEDS / "unpacker/trace.csv.zst").read_bytes()
        plain = self.json("report", NSYS_CSV)["kernels"]
        for content in packed, gzip.compress(text), gzip.compress(text[:300]) + gzip.compress(text[300:]) + bytes(9):
            self.assertEqual(self.json("report", self.write("x", content))["kernels"], plain)
            with open(self.folder / "x") as stream:
                self.assertEqual(self.json("report", "-", stdin=stream)["kernels"], plain)
        self.assertTrue(row(self.json("report", self.write("x", gzip.compress(NSYS.read_bytes()))), "scale"))
        self.write("both/a.csv", text)
        self.write("both/a.csv.zst", packed)
        self.assertEqual(self.json("report", "both")["kernels"], plain)

    def test_damaged_compressed_files(self):
        packed = gzip.compress(NSYS_CSV.read_bytes())
        self.assertIn("compressed data", notices(self.json("report", self.write("x.gz", packed[:-4])))["file-cut-off"])
        self.assertIn("cannot be unpacked", self.refusal(self.write("work/bad.gz", packed[:-8] + bytes(8))))
        self.write("work/good.csv", NSYS_CSV.read_text())
        self.assertIn("bad.gz cannot be unpacked", notices(self.json("report", "work"))["file-unreadable"])
        self.assertIn("first 16 MiB", self.refusal(self.write("x.gz", gzip.compress(b"a line\n" * (3 << 20), 1))))

    def test_a_known_format_is_refused_by_name(self):
        for path, words in ((CASES / "unitrace.txt", "unitrace"), (CASES / "ncu_source_page.csv", "source page"),
                            (CASES / "compute_analysis.db", "rocprofiler-compute.*folder"),
                            (self.write("out/r.nsys-rep", bytes(99)), "nsys export"), ("out", "nsys export"),
                            (self.write("x.json", '{"traceEvents":[{"ph":"X"}]}'), "Chrome trace")):
            self.assertRegex(self.refusal(path), words)
        self.write("out/r.csv", NSYS_CSV.read_text())
        self.write("out/notes.md", "hello")
        self.assertIn("notes.md, r.nsys-rep (a report of Nsight Systems)",
                      notices(self.json("report", "out"))["files-left-out"])

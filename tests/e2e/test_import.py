"""`import`, on small files of our own. They are also the seeds of the fuzzers."""

import csv
import io
import os
import shutil
import sqlite3

from harness import notices, row
from importing import SEEDS, Importing, times, values

V1 = SEEDS / "import_rocprof_wide" / "v1.csv"
TRACE = SEEDS / "import_rocprof_wide" / "kernel_trace.csv"
COUNTERS = SEEDS / "import_rocprof_long" / "counter_collection.csv"
AGENTS = SEEDS / "import_rocprof_devices" / "agent_info.csv"
DETAILS = SEEDS / "import_ncu_csv" / "details.csv"
NVPROF = SEEDS / "import_nvprof_trace" / "trace.csv"


def resaved(path, separator=",", number=lambda text: text):
    out = io.StringIO()
    for cells in csv.reader(path.read_text().splitlines()):
        csv.writer(out, delimiter=separator).writerow(
            [number(cell) if cell.replace(".", "").isdigit() else cell for cell in cells])
    return out.getvalue()


def grouped(text, mark):
    whole, point, fraction = text.partition(".")
    return f"{int(whole):,}".replace(",", mark) + (point and ",") + fraction


class Formats(Importing):
    def test_rocprof(self):
        run = self.json("import", V1, "--tag", "k=v")
        copy, fill = row(run, "copy"), row(run, "fill")
        self.assertEqual((run["run"]["id"], run["run"]["source"], run["run"]["tags"]),
                         (1, "rocprof", {"k": "v"}))
        self.assertEqual(times(copy, "sum", "min", "serialised"), [50002, 20001, True])
        self.assertEqual(values(copy, "waves", "dram_read_bytes", "TCC_HIT[1]", "l2_hit_rate"),
                         [16384, 4096 * 1024, 1400, 50])
        self.assertEqual(values(copy, "FETCH_SIZE", "L2CacheHit", field="counted_sum"), [8192, None])
        self.assertEqual(fill["work_items"], [4294967040, 1, 1])
        self.assertEqual(values(fill, "FETCH_SIZE", field="state"), ["not_collected"])
        self.assertEqual(self.json("report", "last")["kernels"], run["kernels"])

    def test_the_footnote_on_serialised_times_names_no_option(self):
        table = " ".join(self.gputally("report", V1).stdout.split())
        self.assertIn("ran alone; a run that counts nothing gives undisturbed times", table)

    def test_some_instances_are_not_taken_for_all(self):
        copy = row(self.json("report", V1, "-e", "l2_hits"), "copy")
        self.assertEqual(values(copy, "l2_hits", field="state"), ["not_collected"])
        shutil.copy(AGENTS.with_name("sysinfo.csv"), self.folder)
        run = self.json("report", self.write("pmc_perf.csv", V1.read_text()), "-e", "l2_hits")
        self.assertEqual(values(row(run, "copy"), "l2_hits"), [2700])
        self.assertEqual(run["devices"][0]["arch"], "gfx90a")

    def test_rocprof_text(self):
        add = row(self.seed("rocprof_text/results.txt"), "add")
        self.assertEqual(times(add, "min", "max") + values(add, "GRBM_COUNT"), [4000, 6000, 10000])

    def test_statistics_keep_totals_and_claim_no_median(self):
        blur = row(self.seed("rocprof_stats/kernel_stats.csv"), "blur")
        self.assertEqual([blur["launches"], *times(blur, "sum", "min", "max", "median", "state")],
                         [7, 70003, 9000, 12000, None, "estimated"])

    def test_a_mean_that_was_cut_short_gives_no_negative_count(self):
        run = self.json("import", self.write("x", "Device,Kernel,Invocations,Metric Name,Min,Max,Avg\n"
                                                  "P100 (0),f(int, int),100,dram_read_transactions,0,42,0\n"))
        self.assertEqual(values(row(run, "f"), "dram_read_transactions", field="min"), [0])

    def test_json_and_rocpd(self):
        for name in "rocprof_json/results.json", "rocpd/results.db":
            run = self.seed(name)
            scan = row(run, "scan", work_items=[64, 8, 1], launches=2)
            self.assertEqual(times(scan, "sum") + values(scan, "waves"), [10000, 8])
            self.assertEqual(run["devices"][0]["arch"], "gfx90a")

    def test_the_environment_is_not_copied(self):
        for name in "rocprof_json/results.json", "rocpd/results.db", "codexl/session.csv":
            self.gputally("import", SEEDS / f"import_{name}", "-o", "run.gtally")
            self.assertNotIn(b"hunter2", (self.folder / "run.gtally").read_bytes())

    def test_ncu_details_change_their_units(self):
        axpy = row(self.json("import", DETAILS), "axpy", work_items=[4096, 2, 1])
        self.assertEqual(times(axpy, "min", "max"), [12500, 1500000])
        self.assertEqual(values(axpy, "dram__bytes_read.sum", "dram_read_bytes", "cycles",
                                field="counted_sum"), [3124250, 3124250, 21250])
        self.assertEqual(values(axpy, "Duration", "dram__bytes_read.sum", field="unit"),
                         ["ns", "bytes"])

    def test_ncu_mixes_notations(self):
        axpy = row(self.seed("ncu_csv/raw.csv"), "axpy")
        self.assertEqual(values(axpy, "launch__grid_size", "gpu__time_duration.sum"),
                         [6144, 32598336])
        axpy = row(self.seed("ncu_csv/gui.csv"), "axpy", work_items=[1048576, 1, 1])
        self.assertEqual(times(axpy, "sum") + values(axpy, "Compute Throughput"), [50460, 12.5])

    def test_ncu_text_and_summaries(self):
        run = self.seed("ncu_text/report.txt")
        self.assertEqual(values(row(run, "axpy", device=1), "Memory Throughput", "dram_bandwidth"),
                         [43.5, 120.5e9])
        self.assertEqual(times(row(run, "old", work_items=[262144, 1, 1]), "sum"), [2000])
        for name in "ncu_text/summary.txt", "ncu_csv/summary.csv":
            axpy = row(self.seed(name), "axpy", launches=4)
            self.assertEqual(times(axpy, "sum", "min", "max"), [10000, 1000, 4000])

    def test_ncu_reports_go_through_ncu(self):
        report = self.write("a.ncu-rep", b"NVR\0data")
        ncu = self.write("bin/ncu", f'#!/bin/sh\n[ "$1" = -i ] && /bin/cat {DETAILS}\n')
        ncu.chmod(0o755)
        path = {"PATH": f"{ncu.parent}:{os.environ['PATH']}"}
        self.assertEqual(row(self.json("report", report, env=path), "axpy")["launches"], 2)
        ncu.write_text("#!/bin/sh\necho too old; exit 1\n")
        self.assertIn("too old", self.refusal(report, env=path))

    def test_nvprof(self):
        run = self.seed("nvprof_summary/both.csv")
        axpy, = run["kernels"]
        self.assertEqual([axpy["launches"], *times(axpy, "sum", "max")], [3, 30000, 13000])
        self.assertEqual(values(axpy, "dram_read_bytes", "gld_throughput", "dram_utilization"),
                         [3200, 2**30, 1])
        axpy, = self.seed("nvprof_trace/trace.csv")["kernels"]
        self.assertEqual((axpy["name"], axpy["device"], axpy["work_items"], times(axpy, "sum")),
                         ("axpy(float*, int)", 1, [4096, 2, 1], [12500]))
        axpy, = self.seed("nvprof_trace/metrics.csv")["kernels"]
        self.assertEqual(values(axpy, "occupancy", "gld_efficiency"), [75, 100])

    def test_codexl(self):
        blur, = self.seed("codexl/session.csv")["kernels"]
        self.assertEqual((blur["name"], blur["work_items"], times(blur, "mean")),
                         ("blur", [1024, 1024, 1], [1e6]))
        self.assertEqual(values(blur, "waves", "dram_read_bytes"), [16384, 4096 * 1024])


class Joining(Importing):
    def one_pass(self, name, counter, pid, launches=2):
        header, *rows = COUNTERS.read_text().splitlines(keepends=True)
        rows = [line.replace(",50,", f",{pid},") for line in rows if counter in line]
        return self.write(name, header + "".join(rows[:launches]))

    def test_the_files_of_one_process_are_one_run(self):
        for path in TRACE, COUNTERS, AGENTS, SEEDS / "import_rocprof_stats" / "kernel_stats.csv":
            self.write(f"out/host/50_{path.name}", path.read_text())
        run = self.json("import", "out")
        blur = row(run, "blur", launches=2, work_items=[1024, 1024, 1])
        self.assertEqual(values(blur, "l2_hit_rate") + times(blur, "sum"), [75, 40000])
        self.assertEqual(values(blur, "l2_hit_rate", field="state"), ["measured"])
        self.assertEqual((len(run["kernels"]), run["devices"][0]["arch"]), (2, "gfx90a"))

    def test_passes_are_joined_and_ranks_added(self):
        files = [self.one_pass(f"out/pmc_{n}/{10 * n + rank}_counter_collection.csv", counter,
                               10 * n + rank)
                 for n, counter in enumerate(["HIT", "MISS"], 1) for rank in (0, 1)]
        for run in self.json("import", "out"), self.json("report", *files):
            blur = row(run, "blur", launches=4)
            self.assertEqual(values(blur, "TCC_HIT_sum", field="counted_sum"), [12000])
            self.assertEqual(values(blur, "l2_hit_rate") + values(blur, "l2_hit_rate", field="state"),
                             [75, "estimated"])
            self.assertEqual((run["run"]["passes"], "passes-differ" in notices(run)), (2, False))

    def test_a_mismatch_is_not_averaged_away(self):
        run = self.json("import", self.one_pass("a", "HIT", 1), self.one_pass("b", "MISS", 2, 1))
        blur = row(run, "blur", launches=2)
        self.assertIn("blur 1 to 2 times", notices(run)["passes-differ"])
        self.assertEqual(values(blur, "l2_hit_rate", "TCC_MISS_sum", field="state"),
                         ["suspect", "not_collected"])
        self.assertIn("unlike those that were counted", blur["metrics"]["TCC_MISS_sum"]["why"])

    def test_run_files_are_merged(self):
        for name in "a.gtally", "b.gtally":
            self.gputally("import", V1, "-o", name)
        self.assertEqual(row(self.json("import", "a.gtally", "b.gtally"), "copy")["launches"], 4)


class AsPeopleSaveThem(Importing):
    def test_they_read_like_the_clean_file(self):
        text = V1.read_text()
        header, first, *rest = text.splitlines(keepends=True)
        clean = self.json("report", V1)["kernels"]
        for name, content in {
            "decimal commas": resaved(V1, ";", lambda cell: cell.replace(".", ",")),
            "grouped by points": resaved(V1, ";", lambda cell: grouped(cell, ".")),
            "grouped by thin spaces": resaved(V1, "\t", lambda cell: grouped(cell, "\u202f")),
            "BOM and CRLF": "\ufeff" + text.replace("\n", "\r\n"),
            "CR": text.replace("\n", "\r"),
            "UTF-16": text.encode("utf-16"),
            "no last line end": text.rstrip(),
            "title and output": f'Run 3, "fast\n\n{header}{first}step 1, loss "0.5\n,,,\n'
                                + "".join(rest) + "Total" + "," * 24 + "7\n",
            "colours and NULs": text.replace("Index", "\x1b[1mIndex\x1b[0m").replace(",2,0,1,", ",2\0,0,1,"),
            "a column of notes": text.replace("\n", ',"two\nlines"\n').replace('"two\nlines"', "Notes", 1),
            "names without quotes": text.replace('"', ""),
            "two files in one": header + first + header + "".join(rest),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.json("report", self.write("x", content))["kernels"], clean)
        self.assertEqual(self.json("report", "-", input=text)["kernels"], clean)

    def test_a_no_break_space_makes_no_other_kernel(self):
        run = self.json("import", self.write("web.csv", V1.read_text().replace("float*, ", "float*,\xa0", 1)))
        self.assertEqual(row(run, "copy")["launches"], 2)

    def test_a_size_that_is_no_number_is_pointed_out(self):
        run = self.json("import", self.write("ref.csv", V1.read_text().replace(",1048576,", ",#REF!,", 1)))
        self.assertIn('ref.csv:2: "#REF!"', notices(run)["size-unknown"])

    def test_remarks_beside_a_codexl_table_are_left_out(self):
        lines = (SEEDS / "import_codexl" / "session.csv").read_text().splitlines()
        text = "".join(line + {"M": ",Remarks", "b": ",checked"}.get(line[0], "") + "\n" for line in lines)
        run = self.json("import", self.write("remarks.csv", text))
        self.assertEqual(values(row(run, "blur"), "waves"), [16384])
        self.assertIn("Remarks", notices(run)["column-left-out"])

    def test_nvprof_columns_in_any_order_and_more_rows_of_units(self):
        for path in NVPROF, NVPROF.with_name("metrics.csv"):
            header, units, *rows = csv.reader(path.read_text().splitlines())
            dashes = ["-"] * len(header)
            clean = self.json("report", path)["kernels"]
            for name, table in {
                "reversed": [cells[::-1] for cells in (header, units, *rows)],
                "dashes first": [header, dashes, units, *rows],
                "dashes last": [header, units, dashes, *rows],
                "units twice": [header, units, units, *rows],
                "capitals": [[cell.upper() for cell in header], units, *rows],
            }.items():
                with self.subTest(name, file=path.name):
                    out = io.StringIO()
                    csv.writer(out).writerows(table)
                    run = self.json("report", self.write("x", out.getvalue()))
                    self.assertEqual(run["kernels"], clean)
        text = (SEEDS / "import_nvprof_summary" / "both.csv").read_text()
        run = self.json("report", self.write("x", text.replace("us,\n", "us,\n,-,-,-,-,-,-,-\n")))
        self.assertEqual(times(row(run, "axpy"), "sum", "max"), [30000, 13000])

    def test_nvprof_times_need_one_unit(self):
        header, units, *rows = NVPROF.read_text().splitlines(keepends=True)
        for lines, message in (([units, units.replace("us", "ms")], "x:3: .* Duration different units"),
                               ([], "x:3: the times have no unit")):
            self.assertRegex(self.refusal(self.write("x", "".join([header, *lines, *rows]))), message)

    def test_counters_in_another_letter_case(self):
        for path in V1, SEEDS / "import_ncu_csv" / "raw.csv":
            header, rest = path.read_text().split("\n", 1)
            clean = self.json("report", path)["kernels"]
            for change in str.lower, str.upper:
                with self.subTest(change.__name__, file=path.name):
                    run = self.json("report", self.write("x", f"{change(header)}\n{rest}"))
                    self.assertEqual(run["kernels"], clean)
        text = "Index,KernelName,grd,tcc_hit_SUM,Tcc_Miss_Sum,sq_waves_sum,Cycles\n0,k,64,30,10,1,7\n"
        run = self.json("report", self.write("x", text))
        self.assertEqual(values(row(run, "k"), "l2_hit_rate", "waves", "Cycles"), [75, 1, 7])
        text = "Index,KernelName,grd,LDSBankConflict,LdsBankConflict,ldsbankconflict\n0,k,64,1,2,3\n"
        run = self.json("report", self.write("x", text))
        self.assertEqual(values(row(run, "k"), "LDSBankConflict", "LdsBankConflict"), [1, 2])
        self.assertRegex(notices(run)["counters-unknown"], ": ldsbankconflict$")

    def test_a_counter_that_the_chip_lacks_is_named(self):
        self.assertNotIn("counters-unknown", notices(self.json("import", V1, "--arch", "gfx90a")))
        self.assertNotIn("counters-unknown", notices(self.json("import", DETAILS)))
        path = self.write("x", "Index,KernelName,grd,SQ_WAVES,SQ_WAVS,GL2C_HIT[0]\n0,k,64,1,5,9\n")
        run = self.json("import", path, "--arch", "gfx90a")
        self.assertRegex(notices(run)["counters-unknown"], "of gfx90a.*: SQ_WAVS, GL2C_HIT$")
        self.assertEqual(values(row(run, "k"), "SQ_WAVS"), [5])
        self.assertRegex(notices(self.json("import", path))["counters-unknown"], ": SQ_WAVS$")

    def test_an_ambiguous_number_names_the_flag(self):
        path = self.write("x", "Index;KernelName;grd;FETCH_SIZE\n0;k;64;1,250\n")
        self.assertRegex(self.refusal(path), r"x:2: 1,250 .*--decimal")
        for mark, expected in ("comma", 1.25), ("point", 1250):
            run = self.json("import", path, "--decimal", mark)
            self.assertEqual(values(row(run, "k"), "FETCH_SIZE"), [expected])

    def test_a_cut_off_file_gives_its_whole_rows(self):
        for path, cut, launches in ((V1, 5, 2), (V1, 100, 2), (DETAILS, 5, 2),
                                    (SEEDS / "import_rocprof_json" / "results.json", 3, 2)):
            run = self.json("report", self.write("x", path.read_bytes()[:-cut]))
            self.assertEqual(sum(kernel["launches"] for kernel in run["kernels"]), launches)
            self.assertIn("file-cut-off", notices(run))

    def test_false_timestamps_are_not_times(self):
        for start, end, cycles in (("8.1097E+14", "8.1098E+14", ""), (0, 0, ""), (9, 5, ""),
                                   (10, 200000010, 5000)):
            run = self.json("report", self.write(
                "x", f"Index,KernelName,grd,GRBM_COUNT,BeginNs,EndNs\n0,k,64,{cycles},{start},{end}\n"))
            self.assertEqual(times(row(run, "k"), "sum", "state"), [None, "not_collected"])
            self.assertIn("false-times", notices(run))


class Refusals(Importing):
    def test_an_error_names_file_and_line(self):
        text = V1.read_text()
        for content, message in (
                (text.replace(",1400,", ",14x0,"), r"x:3: TCC_HIT\[0\] is \"14x0\""),
                (text.replace(",1200,", ",#REF!,"), r"x:2: TCC_HIT\[0\] is not a number"),
                (text.replace(",1400,", ","), "x:3: the row has 25 cells and the header 26"),
                (text.replace(",1400,", ",14,00,"), "x:3: the row has 27 cells"),
                (text.splitlines()[0], "x holds no whole row"),
                ("", "x is empty"), ("a,b\n1,2\n", "no table of kernels"),
                (b"\x1f\x8b\x08\x08", "cut off before any table")):
            self.assertRegex(self.refusal(self.write("x", content)), message)

    def test_limits(self):
        for content, message in (
                ("x" * (5 << 20), "x:1: .* 4 MiB"),
                ("Index,KernelName" + ",c" * 40000, "32768 columns"),
                ('{"rocprofiler-sdk-tool":' + "[" * 100000, "32 levels"),
                ("Name,Calls,TotalDurationNs\nk,99999999999,5\n", "x:2: a summary may stand for")):
            self.assertRegex(self.refusal(self.write("x", content)), message)

    def test_a_database_whose_view_never_ends(self):
        path = self.write("x.db", (SEEDS / "import_rocpd" / "results.db").read_bytes())
        database = sqlite3.connect(path)
        database.executescript(
            "DROP TABLE e; CREATE VIEW e AS WITH RECURSIVE n(id) AS (SELECT 5 UNION ALL SELECT id + 1"
            " FROM n) SELECT id, 'A' AS counter_name, 1 AS value FROM n WHERE id < 0")
        database.close()
        self.assertIn("do not come to an end", self.refusal(path))

    def test_the_report_does_not_overwrite_its_input(self):
        path = self.write("x.csv", V1.read_text())
        for command in "import", "report":
            self.gputally(command, path, "-o", path, status=2)
        self.assertEqual(path.read_text(), V1.read_text())

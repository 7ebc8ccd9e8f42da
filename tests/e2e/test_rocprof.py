"""The front ends that stand in for rocprof and rocprofv3, and their formats."""

import contextlib
import csv
import json
import shutil
import socket
import sqlite3
import subprocess
import unittest

import harness
import rocm

V1_COLUMNS = ("Index KernelName gpu-id queue-id queue-index pid tid grd wgr lds scr arch_vgpr accum_vgpr sgpr "
              "wave_size sig obj").split()
V1_TIMES = ["DispatchNs", "BeginNs", "EndNs", "CompleteNs"]
CASES = harness.SOURCE / "tests/fixtures/cases"
ADD = ("kernel void add(global float *a, global float *b, global float *c)"
       "{ int i = get_global_id(0); c[i] = a[i] + b[i]; }")


class Case(rocm.Case):
    def setUp(self):
        super().setUp()
        self.install()

    def front(self, command, options, steps, **more):
        return self.gputally(command, "--sysfs", self.machine.sysfs, *options.split(),
                             *(["--"] if command == "rocprofv3" else []), rocm.SCRIPT, *steps.split(), **more)

    def file(self, pattern):
        [path] = self.folder.glob(pattern)
        return path

    def rows(self, pattern, *columns):
        with open(self.file(pattern), newline="") as file:
            rows = list(csv.DictReader(file))
        return [tuple(row[column] for column in columns) for row in rows] if columns else rows

    def query(self, pattern, text):
        with contextlib.closing(sqlite3.connect(self.file(pattern))) as database:
            return database.execute(text).fetchall()


class Rocprof(Case):
    def test_counters_of_two_passes_land_in_one_row_for_each_launch(self):
        (self.folder / "m.txt").write_text("pmc: FETCH_SIZE WRITE_SIZE SQ_WAVES GL2C_HIT[0]\npmc: SQ_WAVES\n")
        done = self.front("rocprof", "-i ./m.txt -d ./data -t ./scratch -o output/tcc.csv", "times=2 run=k")
        self.assertIn("the program will run 2 times", done.stderr.splitlines()[0])
        rows = self.rows("output/tcc.csv")
        self.assertEqual(list(rows[0]), V1_COLUMNS + ["FETCH_SIZE", "WRITE_SIZE", "SQ_WAVES", "GL2C_HIT[0]"])
        self.assertEqual(self.rows("output/tcc.csv", "Index", "gpu-id", "grd", "FETCH_SIZE", "WRITE_SIZE", "SQ_WAVES"),
                         [(index, "1", "1048576", "8192.0000000000", "4096.0000000000", "32768") for index in "01"])
        self.assertEqual(self.json("report", self.file("data/rpl_data_*/run.gtally"))["run"]["passes"], 2)
        self.assertEqual(list((self.folder / "scratch").iterdir()), [])
        self.assertEqual(len(self.json("log")["entries"]), 1)

    def test_filters_keep_the_launches_numbers(self):
        (self.folder / "m.txt").write_text("pmc: SQ_WAVES\nrange: 1:5\nkernel: yes\n")
        self.front("rocprof", "-i m.txt --timestamp on --basenames on",
                   "run=yes run=hangs run=_Z3yesPf run=hangs run=yes run=yes")
        self.assertEqual(self.rows("m.csv", "Index", "KernelName", "SQ_WAVES"),
                         [("2", "yes", "32768"), ("4", "yes", "32768")])
        self.assertEqual(list(self.rows("m.csv")[0])[-4:], V1_TIMES)

    def test_a_filter_that_takes_nothing_says_what_there_is(self):
        done = self.front("rocprof", f"-i {CASES}/no_match.txt", "run=add run=sub run=mul sync")
        self.assertIn("the kernels are add, sub, mul", done.stderr)
        done = self.front("rocprof", f"-i {CASES}/range_past_end.txt", "run=a run=b sync")
        self.assertIn("the launches are 0 to 1", done.stderr)

    def test_a_line_of_counters_stays_in_one_pass_if_that_costs_none(self):
        plan = self.json("plan", "--arch", "gfx90a", "-i", CASES / "split_line.txt")
        self.assertEqual([one["counters"] for one in plan["passes"]],
                         [["TCC_HIT", "TCC_MISS"], ["TCC_REQ", "TCC_READ", "TCC_WRITE"]])
        (self.folder / "m.txt").write_text("pmc: TCC_HIT TCC_MISS TCC_REQ\npmc: TCC_READ TCC_WRITE TCC_ATOMIC\n"
                                           "pmc: TCC_CYCLE TCC_BUSY\n")
        self.assertEqual(len(self.json("plan", "--arch", "gfx90a", "-i", "m.txt")["passes"]), 2)

    def test_registers_of_each_kind(self):
        self.front("rocprof", "--roctx-rename", "push=step run=k pop")
        self.assertEqual(self.rows("results.csv", "KernelName", "arch_vgpr", "accum_vgpr", "sgpr"),
                         [("step", "24", "8", "16")])

    def test_statistics_and_the_trace(self):
        self.front("rocprof", "--hip-trace --roctx-trace --basenames on",
                   "push=step ns=1000 run=a ns=2001 run=a ns=9000 run=b copy=64 sync pop exit=3", status=3)
        self.assertEqual(self.rows("results.csv", "DurationNs"), [("1000",), ("2001",), ("9000",)])
        self.assertEqual(self.rows("results.stats.csv", "Name", "Calls", "TotalDurationNs", "AverageNs"),
                         [("b", "1", "9000", "9000"), ("a", "2", "3001", "1500")])
        self.assertEqual(self.rows("results.copy_stats.csv", "Name"), [("CopyHostToDevice",)])
        self.assertTrue(self.rows("results.hip_stats.csv"))
        events = json.loads(self.file("results.json").read_text())["traceEvents"]
        slices = {event["name"]: event for event in events if event.get("ph") == "X"}
        self.assertEqual((slices["b"]["pid"], slices["b"]["dur"], slices["step"]["pid"]), (7, "9", 0))

    def test_a_value_that_is_missing_is_an_empty_cell_and_a_warning(self):
        (self.folder / "m.txt").write_text("pmc: SQ_WAVES TCC_HIT_sum\n")
        done = self.front("rocprof", "-i m.txt", "run=k")
        self.assertEqual(self.rows("m.csv", "SQ_WAVES", "TCC_HIT_sum"), [("32768", "")])
        self.assertIn("TCC_HIT_sum: unsupported in 1 launch, and left empty", done.stderr)

    def test_listings_also_under_the_originals_name(self):
        (self.folder / "rocprof").symlink_to(harness.GPUTALLY)
        basic = subprocess.run([self.folder / "rocprof", "--arch", "mi200", "--list-basic"], text=True, check=True,
                               capture_output=True, env=self.environment).stdout
        self.assertRegex(basic, r"\n\n  gpu-agent0 : TCC_HIT\[0-31\] : .+\n      block TCC has 4 counters\n")
        derived = self.gputally("rocprof", "--sysfs", self.machine.sysfs, "--list-derived").stdout
        self.assertIn("\n      GL2C_HIT_sum = reduce(GL2C_HIT,sum)\n", derived)

    def test_what_is_not_honoured_is_refused_by_name(self):
        for options, message in (("--trace-period 1:2:3", "--trace-period is not supported"),
                                 ("--nonesuch", "--nonesuch"), ("-o out.txt", "must end in .csv")):
            self.assertIn(message, self.front("rocprof", options, "touch=ran", status=125).stderr)
        self.assertFalse((self.folder / "ran").exists())


class Rocprofv3(Case):
    COUNTERS = "Dispatch_Id", "Kernel_Name", "Counter_Name", "Counter_Value"

    def test_counters_that_do_not_fit_one_pass(self):
        self.front("rocprofv3", "--pmc SQ_WAVES FETCH_SIZE WRITE_SIZE", "run=k")
        path = self.file(f"{socket.gethostname()}/*_counter_collection.csv")
        self.assertEqual(self.rows("*/*_counter_collection.csv", *self.COUNTERS, "Agent_Id", "Process_Id"),
                         [("1", "k", name, value, "Agent 1", path.name.split("_")[0]) for name, value in (
                             ("SQ_WAVES", "32768.000000"), ("FETCH_SIZE", "8192.000000"), ("WRITE_SIZE", "4096.000000"))])
        self.assertEqual(self.rows("*/*_agent_info.csv", "Node_Id", "Name", "Cu_Count")[1], ("1", "gfx1100", "96"))
        self.assertEqual(harness.row(self.json("report", path), "k")["metrics"]["FETCH_SIZE"]["value"], 8192)

    def test_traces_and_statistics(self):
        self.front("rocprofv3", "--runtime-trace --stats yes --hsa-trace=no -d out -o %tag%",
                   "ns=1000 run=a ns=3000 run=a mark==1+1 copy=64 sync")
        self.assertEqual(self.file("out/*_kernel_stats.csv").read_text().splitlines()[1],
                         '"a",2,4000,2000.000000,100.00,1000,3000,1414.213562')
        launches = self.rows("out/rocm_script_kernel_trace.csv")
        self.assertEqual([int(one["End_Timestamp"]) - int(one["Start_Timestamp"]) for one in launches], [1000, 3000])
        calls = {one["Correlation_Id"]: one["Function"] for one in self.rows("out/*_hip_api_trace.csv")}
        self.assertIn("Launch", calls[launches[1]["Correlation_Id"]])
        self.assertEqual(self.rows("out/*_marker_api_trace.csv", "Function"), [("'=1+1",)])
        self.assertEqual(self.rows("out/*_memory_copy_trace.csv", "Direction"), [("MEMORY_COPY_HOST_TO_DEVICE",)])
        self.assertIn(("KERNEL_DISPATCH", "2"), self.rows("out/*_domain_stats.csv", "Name", "Calls"))
        self.assertEqual(list(self.folder.glob("out/*hsa*")), [])

    def test_a_part_of_the_hsa_trace(self):
        self.front("rocprofv3", "--hsa-core-trace -o core", "run=k copy=64 sync")
        self.assertEqual(set(self.rows("core_hsa_api_trace.csv", "Domain")), {("HSA_CORE_API",)})
        self.front("rocprofv3", "--hsa-amd-trace -o extension", "run=k copy=64 sync")
        self.assertEqual(list(self.folder.glob("extension_hsa*")), [])

    def test_each_job_has_its_folder_and_its_filters(self):
        (self.folder / "jobs.yaml").write_text(
            "jobs:\n  - {pmc: [SQ_WAVES], kernel_include_regex: 'k\\d', kernel_iteration_range: '[2-3]'}\n"
            "  - {pmc: [FETCH_SIZE], kernel_include_regex: k, kernel_exclude_regex: '1', kernel_trace: true,\n"
            "     output_file: second, output_format: [csv, json]}\n")
        self.front("rocprofv3", "-i jobs.yaml", "run=hangs run=kx times=2 run=k1")
        self.assertEqual(self.rows("pass_1/*/*_counter_collection.csv", *self.COUNTERS),
                         [("4", "k1", "SQ_WAVES", "32768.000000")])
        self.assertEqual(self.rows("pass_2/second_counter_collection.csv", *self.COUNTERS),
                         [("2", "kx", "FETCH_SIZE", "8192.000000")])
        self.assertEqual(len(self.rows("pass_2/second_kernel_trace.csv")), 4)
        back = self.json("report", "pass_2/second_results.json")
        self.assertEqual(harness.row(back, "kx")["metrics"]["FETCH_SIZE"]["value"], 8192)

    def test_the_database_is_written_by_default_and_reads_back(self):
        self.front("rocprofv3", "--pmc SQ_WAVES FETCH_SIZE -r --kernel-include-regex a -o p",
                   "push=it's ns=1000 run=a ns=4500 run=b pop mark=m copy=64 sync")
        self.assertEqual(self.rows("p_kernel_trace.csv", "VGPR_Count", "Accum_VGPR_Count", "SGPR_Count"),
                         [("24", "8", "16")] * 2)
        for query, rows in {
            "name, dispatch_id, duration, grid_x, vgpr_count, accum_vgpr_count, sgpr_count, agent_log_index FROM kernels":
                [("a", 1, 1500, 1048576, 24, 8, 16, 1), ("b", 2, 4500, 1048576, 24, 8, 16, 1)],
            "kernel_name, counter_name, value, is_derived FROM counters_collection ORDER BY id":
                [("a", "SQ_WAVES", 32768, 0), ("a", "FETCH_SIZE", 8192, 1)],
            "name, total_duration, percentage FROM top_kernels": [("b", 4.5, 75), ("a", 1.5, 25)],
            "name, size, src_agent_type, dst_agent_type FROM memory_copies":
                [("MEMORY_COPY_HOST_TO_DEVICE", 64, "CPU", "GPU")],
            "json_extract(extdata, '$.message') FROM regions_and_samples WHERE category LIKE 'MARKER%'":
                [("it's",), ("m",)],
            "count(*) FROM kernels JOIN regions USING (stack_id) WHERE regions.name LIKE 'hip%Launch%'": [(2,)],
        }.items():
            self.assertEqual(self.query("p_results.db", "SELECT " + query), rows, query)
        back = self.json("report", "p_results.db")
        self.assertEqual((back["devices"][0]["arch"], harness.row(back, "a")["metrics"]["waves"]["value"],
                          harness.row(back, "b")["time_ns"]["sum"]), ("gfx1100", 32768, 4500))

    @harness.needs_shared_data
    def test_the_database_has_the_tables_and_views_of_a_real_one(self):
        self.front("rocprofv3", "--pmc SQ_WAVES -r -f rocpd -o p", "run=k copy=64 mark=m sync")
        shutil.copy(harness.SHARED_DATA / "samples/rocprof-v3/times-only_results.db", self.folder / "real.db")
        [(ending,)] = self.query("p_results.db", "SELECT value FROM rocpd_metadata WHERE tag = 'uuid'")
        views = self.query("real.db", "SELECT name, sql FROM sqlite_master WHERE type = 'view'")
        for view, sql in views:
            columns = f"SELECT name FROM pragma_table_info('{view}')"
            self.assertEqual(self.query("p_results.db", columns), self.query("real.db", columns), view)
            if view.startswith("rocpd_"):
                self.assertEqual(self.query("p_results.db", f"SELECT * FROM {view}{ending}"),
                                 self.query("p_results.db", f"SELECT * FROM {view}"))
        # AMD's tools put their own views over a file's tables.
        with contextlib.closing(sqlite3.connect(self.folder / "p_results.db")) as database:
            chosen = ("kernels", "counters_collection", "pmc_events", "memory_copies", "regions", "samples", "top_kernels")
            ours = {view: sorted(database.execute(f"SELECT * FROM {view}"), key=str) for view in chosen}
            for view, sql in views:
                if view in chosen:
                    database.execute(sql.replace("CREATE VIEW", "CREATE TEMP VIEW"))
                    self.assertTrue(ours[view])
                    self.assertEqual(sorted(database.execute(f"SELECT * FROM temp.{view}"), key=str), ours[view], view)

    def test_a_trace_that_we_lack_costs_a_warning(self):
        (self.folder / "jobs.yaml").write_text("jobs:\n  - {advanced_thread_trace: true, att_target_cu: 1}\n")
        done = self.front("rocprofv3", "--hip-trace --rccl-trace --stats --kfd-trace no --ompt-trace parallel task -i jobs.yaml "
                          "--perfetto-buffer-size=1024 --disable-signal-handlers true --process-sync --log-level warning "
                          "--pc-sampling-beta-enabled --pc-sampling-method host_trap -o p", "run=k sync")
        self.assertEqual([line.split()[2] for line in done.stderr.splitlines() if "has no effect" in line],
                         ["--rccl-trace", "--ompt-trace", "--pc-sampling-method", "--advanced-thread-trace"])
        self.assertTrue(self.rows("p_hip_api_stats.csv"))

    def test_a_switch_overrides_the_one_that_stands_for_several(self):
        self.front("rocprofv3", "--sys-trace --hsa-trace=false --memory-copy-trace off -f csv -o p", "run=k copy=64 sync")
        self.assertEqual(sorted(path.name for path in self.folder.glob("p_*")),
                         ["p_agent_info.csv", "p_hip_api_trace.csv", "p_kernel_trace.csv"])

    def test_summaries_and_the_settings(self):
        done = self.front("rocprofv3", "-r -D --summary-groups KERNEL|COPY -u usec --summary-output-file stdout "
                          "--output-config -o p", "ns=1000 run=a ns=3000 run=a copy=64 sync")
        self.assertEqual([line for line in done.stdout.splitlines() if "SUMMARY" in line],
                         [f"ROCPROFV3 {name} SUMMARY:" for name in
                          ("KERNEL_DISPATCH", "HIP_API", "MEMORY_COPY", "MARKER_API", "KERNEL_DISPATCH + MEMORY_COPY")])
        self.assertRegex(done.stdout, r"\na +KERNEL_DISPATCH +2 +4.000000 +2.000000 +100.00 +1.000000 +3.000000")
        config = json.loads(self.file("p_config.json").read_text())["rocprofiler-sdk-tool"][0]["metadata"]["config"]
        self.assertEqual((config["runtime_trace"], config["summary_units"]), (True, "usec"))

    def test_what_the_program_pauses_is_left_out(self):
        steps = "run=a sync pause run=b sync resume resume run=c sync pause run=d sync pause run=e sync"
        for options, names in (("--marker-trace", "ac"), ("--selected-regions", "c"),
                               ("--selected-regions --selected-regions-ref-count", "cd")):
            self.front("rocprofv3", f"--kernel-trace {options} -f csv -o p", steps)
            self.assertEqual("".join(name for name, in self.rows("p_kernel_trace.csv", "Kernel_Name")), names, options)

    def test_periods_and_the_least_data(self):
        for periods, names in ("0:1:1", [("k",)]), ("1:1:0", []):
            self.front("rocprofv3", f"--kernel-trace -P {periods} --collection-period-unit hour -o p", "run=k sync")
            self.assertEqual(self.query("p_results.db", "SELECT name FROM kernels"), names)
        self.front("rocprofv3", "--kernel-trace --minimum-output-data 1 -o few", "run=k sync")
        self.front("rocprofv3", "--kernel-trace --minimum-output-data 1 -o many", "times=20 run=k sync")
        self.assertEqual((list(self.folder.glob("few*")), len(self.rows("many_kernel_trace.csv"))), ([], 20))

    def test_only_the_chosen_ranks_are_profiled(self):
        options = "--kernel-trace --profile-mpi-ranks 0,2-3 --mpi-world-rank-variable R --mpi-world-size-variable N"
        for rank in "12":
            self.front("rocprofv3", options + " -f csv -o %rank%of%s_{tag}_%q{N}", f"run=k touch=ran{rank} exit=3", status=3,
                       env={"R": rank, "N": "4"})
        self.assertEqual(sorted(path.name for path in [*self.folder.glob("*_kernel*"), *self.folder.glob("ran?")]),
                         ["2of4_rocm_script_4_kernel_trace.csv", "ran1", "ran2"])

    def test_replayed_sets_share_their_files_and_kernels_take_their_ranges_names(self):
        self.front("rocprofv3", "--pmc SQ_WAVES --pmc FETCH_SIZE --replay-mode kernel --kernel-replay-beta-enabled "
                   "--kernel-rename -o p", "push=outer push=inner run=k pop pop")
        self.assertEqual(self.rows("p_counter_collection.csv", "Kernel_Name", "Counter_Name"),
                         [("inner", "SQ_WAVES"), ("inner", "FETCH_SIZE")])
        self.assertEqual(self.query("p_results.db", "SELECT name, region FROM kernels"), [("k", "inner")])

    def test_what_a_run_cannot_do_without_is_refused_by_name(self):
        for options, message in (("-p 1", "-p is not supported"), ("--kernal-trace", "did you mean --kernel-trace"),
                                 ("--stats", "--kernel-trace"), ("-f xml", "rocpd"), ("-P 5", "such as 5:2:1"),
                                 ("--pmc SQ_WAVS", "did you mean SQ_WAVES"), ("--kernel-iteration-range [0]", "from 1")):
            self.assertIn(message, self.front("rocprofv3", options, "touch=ran", status=125).stderr)
        self.assertIn("touch=ran", self.front("rocprofv3", "--kernel-trace --echo", "touch=ran").stdout)
        self.assertFalse((self.folder / "ran").exists())

    @harness.needs_shared_data
    def test_headers_are_those_of_real_files(self):
        self.front("rocprofv3", "--pmc SQ_WAVES -r --stats -o p", "run=k copy=64 mark=m sync")
        samples = harness.SHARED_DATA / "amd/rocprofv3-samples"
        real = {name: samples / f"{name}.csv" for name in
                ("counter_collection", "kernel_trace", "memory_copy_trace", "marker_api_trace", "hip_api_stats")}
        real["agent_info"] = harness.SHARED_DATA / "samples/rocprof-v3/lds_agent_info.csv"
        for name, path in real.items():
            self.assertEqual(self.file(f"p_{name}.csv").read_text().splitlines()[0], path.read_text().splitlines()[0])


@unittest.skipUnless(shutil.which("oclgrind"), "no Oclgrind")
class OtherChips(harness.Case):
    def test_amd_names_are_translated_and_the_user_is_told(self):
        done = self.gputally("rocprofv3", "--backend", "sim", "--arch", "h100", "-o", "p", "-f", "csv", "json", "rocpd",
                             "--pmc", "SQ_WAVES",
                             "FETCH_SIZE", "TA_TA_BUSY", "--", harness.WORKLOADS / "opencl_source", ADD,
                             "new 1048576", "add 1024 64")
        with open(self.folder / "p_counter_collection.csv") as file:
            values = {row["Counter_Name"]: row["Counter_Value"] for row in csv.DictReader(file)}
        self.assertEqual(values, {"SQ_WAVES": "32.000000", "FETCH_SIZE": "8.000000", "TA_TA_BUSY": ""})
        self.assertIn("FETCH_SIZE, so it is translated as dram_read_bytes / 1024", done.stderr)
        self.assertIn("SQ_WAVES, FETCH_SIZE: simulated", done.stderr)
        self.gputally("report", "-f", "rocprof", "-o", "v1.csv")
        for name in "p_counter_collection.csv", "p_results.json", "p_results.db", "v1.csv":
            value = harness.row(self.json("report", name), "add")["metrics"]["SQ_WAVES"]
            self.assertEqual((value["value"], value["state"]), (32, "simulated"), name)


class Formats(Case):
    def test_any_run_in_either_form(self):
        self.profile("-e waves,SQ_WAVES --per-kernel 1", "times=2 run=k run=other")
        for name in "rocprof", "rocprofv3":
            self.gputally("report", "-f", name, "-k", "^k", "-o", f"{name}.csv")
        self.assertEqual(self.rows("rocprof.csv", "Index", "waves", "SQ_WAVES"),
                         [("0", "32768.0000000000", "32768"), ("1", "", "")])
        self.assertEqual(self.rows("rocprofv3.csv", "Counter_Value"), [("32768.000000",)] * 2 + [("",)] * 2)

    def test_an_imported_launch_keeps_its_gpu_its_registers_and_its_sides(self):
        self.gputally("report", CASES / "workload_2026", "-f", "rocprof", "-o", "flat.csv")
        self.assertEqual(self.rows("flat.csv", "gpu-id", "arch_vgpr", "accum_vgpr", "sgpr"), [("2", "4", "4", "16")])
        self.gputally("report", CASES / "launch_3d.json", "-f", "rocprof", "-o", "3d.csv")
        self.gputally("report", CASES / "launch_3d.json", "-f", "rocpd", "-o", "3d.db")
        for name in "3d.csv", "3d.db":
            [kernel] = self.json("report", name)["kernels"]
            self.assertEqual((kernel["work_items"], kernel["group_size"], kernel["metrics"]["TCC_HIT"]["value"]),
                             ([64, 32, 8], [8, 4, 2], 30))

    def test_a_run_of_times_alone_is_a_kernel_trace(self):
        self.profile("--per-kernel 0", "run=k run=other")
        self.gputally("report", "-f", "rocprofv3", "-k", "other", "-o", "trace.csv")
        self.assertEqual(self.rows("trace.csv", "Kind", "Dispatch_Id"), [("KERNEL_DISPATCH", "2")])

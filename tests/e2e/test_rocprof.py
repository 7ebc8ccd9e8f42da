"""The front ends that stand in for rocprof and rocprofv3, and their formats."""

import csv
import json
import shutil
import socket
import subprocess
import unittest

import harness
import rocm

V1_COLUMNS = ("Index KernelName gpu-id queue-id queue-index pid tid grd wgr lds scr arch_vgpr accum_vgpr sgpr "
              "wave_size sig obj").split()
V1_TIMES = ["DispatchNs", "BeginNs", "EndNs", "CompleteNs"]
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

    def test_what_is_not_honoured_is_refused_by_name(self):
        (self.folder / "jobs.yaml").write_text("jobs:\n  - {pmc: [SQ_WAVES], advanced_thread_trace: true}\n")
        for options, message in (("--att", "--att is not supported"), ("--kernel-trace -f csv rocpd", "rocpd"),
                                 ("-i jobs.yaml", "jobs.yaml:2: advanced_thread_trace"), ("--stats", "--kernel-trace"),
                                 ("--pmc SQ_WAVS", "did you mean SQ_WAVES"), ("--kernel-iteration-range [0]", "from 1")):
            self.assertIn(message, self.front("rocprofv3", options, "touch=ran", status=125).stderr)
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
        done = self.gputally("rocprofv3", "--backend", "sim", "--arch", "h100", "-o", "p", "--pmc", "SQ_WAVES",
                             "FETCH_SIZE", "TA_TA_BUSY", "--", harness.WORKLOADS / "opencl_source", ADD,
                             "new 1048576", "add 1024 64")
        with open(self.folder / "p_counter_collection.csv") as file:
            values = {row["Counter_Name"]: row["Counter_Value"] for row in csv.DictReader(file)}
        self.assertEqual(values, {"SQ_WAVES": "32.000000", "FETCH_SIZE": "8.000000", "TA_TA_BUSY": ""})
        self.assertIn("FETCH_SIZE, so it is translated as dram_read_bytes / 1024", done.stderr)
        self.assertIn("SQ_WAVES, FETCH_SIZE: simulated", done.stderr)


class Formats(Case):
    def test_any_run_in_either_form(self):
        self.profile("-e waves,SQ_WAVES --per-kernel 1", "times=2 run=k run=other")
        for name in "rocprof", "rocprofv3":
            self.gputally("report", "-f", name, "-k", "^k", "-o", f"{name}.csv")
        self.assertEqual(self.rows("rocprof.csv", "Index", "waves", "SQ_WAVES"),
                         [("0", "32768.0000000000", "32768"), ("1", "", "")])
        self.assertEqual(self.rows("rocprofv3.csv", "Counter_Value"), [("32768.000000",)] * 2 + [("",)] * 2)

    def test_a_run_of_times_alone_is_a_kernel_trace(self):
        self.profile("--per-kernel 0", "run=k run=other")
        self.gputally("report", "-f", "rocprofv3", "-k", "other", "-o", "trace.csv")
        self.assertEqual(self.rows("trace.csv", "Kind", "Dispatch_Id"), [("KERNEL_DISPATCH", "2")])

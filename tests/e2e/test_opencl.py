"""The OpenCL collector on PoCL."""

import re
import subprocess
from pathlib import Path

from harness import OPENCL, WORKLOADS, Case, notices, row
from khronos import REBUILDS, calls, marks_before_each_launch, trace

# Finds the platform as NVIDIA's loader does. The system's serves the other calls, by the driver's table.
CUTTING_LOADER = """
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

int clGetPlatformIDs(unsigned room, void *platforms, unsigned *count)
{
    for (char *rest = getenv("OCL_ICD_FILENAMES"), *name; (name = strsep(&rest, ":"));) {
        void *driver = dlopen(name, RTLD_NOW);
        void *(*find)(const char *) = driver ? dlsym(driver, "clGetExtensionFunctionAddress") : NULL;

        if (find)
            ((int (*)(unsigned, void *, unsigned *))find("clIcdGetPlatformIDsKHR"))(room, platforms, count);
    }
    return 0;
}
"""


class Launches(Case):
    def test_names_shapes_and_times(self):
        run = self.stat("--", OPENCL, "vadd=5", "items=2048", "vadd=3", "rows=4", "scale=2", "group=0",
                        "scale", "task")
        self.assertCountEqual(
            [(k["name"], k["work_items"], k["group_size"], k["launches"]) for k in run["kernels"]],
            [("vadd", [1024, 1, 1], [64, 1, 1], 5), ("vadd", [2048, 1, 1], [64, 1, 1], 3),
             ("scale", [2048, 4, 1], [64, 1, 1], 2), ("scale", [2048, 4, 1], None, 1),
             ("nothing", [1, 1, 1], [1, 1, 1], 1)])
        for kernel in run["kernels"]:
            time = kernel["time_ns"]
            self.assertEqual((time["state"], time["timed"]), ("measured", kernel["launches"]))
            self.assertTrue(0 < time["min"] <= time["median"] <= time["max"] <= time["sum"])
        self.assertEqual(run["notices"], [])

    def test_time_is_the_one_that_the_program_reads(self):
        run = self.stat("--", OPENCL, "time")
        self.assertEqual(row(run, "vadd")["time_ns"]["sum"], int(self.last.stdout))

    def test_program_sees_no_change(self):
        alone = subprocess.run([OPENCL, "introspect"], capture_output=True, text=True, check=True,
                               env=self.environment)
        run = self.stat("--", OPENCL, "introspect")
        self.assertEqual(self.last.stdout, alone.stdout)
        self.assertEqual(row(run, "vadd")["time_ns"]["timed"], 6)

    def test_a_cpu_is_not_said_to_spill(self):
        self.assertIsNone(row(self.stat("--", OPENCL, "vadd"), "vadd")["scratch_bytes"])
        self.assertNotIn("Spills", self.gputally("report").stdout)

    def test_threads(self):
        self.assertEqual(row(self.stat("--", OPENCL, "threads=3000"), "nothing")["launches"], 12000)

    def test_counters_are_unsupported_and_never_zero(self):
        metrics = row(self.stat("-e", "waves,work_items", "--", OPENCL, "vadd=2"), "vadd")["metrics"]
        self.assertEqual((metrics["waves"]["state"], metrics["waves"]["value"]), ("unsupported", None))
        self.assertEqual((metrics["work_items"]["value"], metrics["work_items"]["counted_sum"]),
                         (1024, 2048))
        self.stat("--strict", "-e", "work_items", "--", OPENCL, "vadd")
        self.stat("--strict", "-e", "waves", "--", OPENCL, "vadd", status=125)

    def test_metrics_that_no_kernel_has_share_one_footnote(self):
        table = self.gputally("stat", "-e", "cache", "--", OPENCL, "vadd", "scale", "tile").stderr
        self.assertEqual(table.count("n/a"), 1)
        self.assertRegex(table, r"(?s)n/a unsupported \(L1 requests.*L2 hit\).*--backend sim")

    def test_filters(self):
        script = [OPENCL, "vadd=3", "scale=4", "items=128", "vadd=5"]
        run = self.stat("-k", "^v", "--skip", 2, "--count", 4, "--", *script)
        self.assertCountEqual([(k["work_items"][0], k["launches"]) for k in run["kernels"]],
                              [(1024, 1), (128, 3)])
        self.assertIn("filter-matched-nothing", notices(self.stat("-k", "gemm", "--", *script)))
        index = run["devices"][0]["index"]
        self.assertEqual(len(self.stat("-d", index, "--", *script)["kernels"]), 3)

    def test_children_are_followed(self):
        script = f"{OPENCL} vadd=2 fork vadd & {OPENCL} vadd=4; wait"
        self.assertEqual(row(self.stat("--", "sh", "-c", script), "vadd")["launches"], 7)
        rows = self.json("report", "--by", "process")["kernels"]
        self.assertEqual(sorted(each["launches"] for each in rows), [3, 4])
        self.assertEqual(len({each["pid"] for each in rows}), 2)

    def test_launches_start_on_the_host_clock(self):
        self.stat("--", OPENCL, "init", "clock", "vadd=3", "clock", "scale=3", "clock")
        self.assertEqual(marks_before_each_launch(self), [1, 1, 1, 2, 2, 2])

    def test_launch_that_overtakes_is_kept_when_the_program_dies(self):
        run = self.stat("--", OPENCL, "overtake=100", "_exit=0")
        self.assertEqual([(k["name"], k["launches"]) for k in run["kernels"]], [("vadd", 1)])
        self.assertIn("100 launches", notices(run)["launches-lost"])

    def test_launches_that_are_never_waited_for_are_kept(self):
        run = self.stat("--stall", "3s", "--", OPENCL, "vadd", "forget=3", "spin", status=124)
        self.assertEqual(row(run, "vadd")["launches"], 4)

    def test_command_buffer_is_timed_from_its_first_kernel_to_its_last(self):
        run = self.stat("--", OPENCL, "items=1048576", "vadd=20", "buffer=100")
        whole = row(run, "command buffer: 100 x vadd, scale", launches=2)
        self.assertGreater(whole["time_ns"]["min"], 20 * row(run, "vadd")["time_ns"]["min"])
        self.assertEqual(marks_before_each_launch(self), [0] * 20 + [1, 2])
        self.assertEqual((run["notices"], self.last.stderr.splitlines()[0]), ([], "value 680"))
        self.assertEqual([k["name"] for k in self.stat("-k", "^vadd", "--", OPENCL, "vadd", "buffer")["kernels"]], ["vadd"])

    def test_kernels_that_the_device_enqueues_are_said_to_be_missing(self):
        below_ours = f"OPENCL_LAYERS={WORKLOADS}/libopencl-stand-in.so:$OPENCL_LAYERS"
        run = self.stat("--", "sh", "-c", f"{below_ours} exec {OPENCL} device-queue vadd")
        self.assertIn("enqueues itself", notices(run)["work-not-timed"])

    def test_other_code_under_one_name_is_another_row(self):
        run = self.stat("--", OPENCL, *REBUILDS)
        self.assertCountEqual([k["launches"] for k in run["kernels"]], [9, 2, 3, 4, 5, 6])
        self.assertEqual((len({k["code"] for k in run["kernels"]}), {k["name"] for k in run["kernels"]}), (6, {"bump"}))
        table = self.gputally("report").stdout
        for kernel in run["kernels"]:
            self.assertRegex(table, rf"% +{kernel['launches']} .* {kernel['code']} .*bump")
        self.assertEqual(row(self.stat("--", OPENCL, "rebuild=2", "bump"), "bump")["code"], row(run, "bump", launches=2)["code"])

    def test_resources(self):
        run = self.stat("--", OPENCL, "tile", "vadd")
        self.assertEqual([row(run, name)["shared_bytes"] for name in ("tile", "vadd")], [1024, 0])

    def test_trace_has_calls_and_transfers(self):
        traced = trace(self, OPENCL, "vadd=3", "transfer=4096", "_exit=0")["trace"]
        self.assertEqual({copy["name"]: copy["bytes"] for copy in traced["copies"] if copy["name"] != "unmap"},
                         {"copy host to device": 4096, "copy on device": 2048, "fill": 1024, "map": 128,
                          "copy device to host": 64})
        self.assertEqual([calls(traced)[name] for name in ("clEnqueueNDRangeKernel", "clFinish", "clBuildProgram")],
                         [3, 1, 1])
        self.assertEqual(traced["linked_launches"], 3)


class LoaderWithoutLayers(Case):
    """The system's loader, made deaf to its variables."""

    def setUp(self):
        super().setUp()
        linked = subprocess.run(["ldd", OPENCL], capture_output=True, text=True, check=True).stdout
        loader = Path(re.search(r"libOpenCL.so.1 => (\S+)", linked)[1]).read_bytes()
        for variable in (b"OPENCL_LAYERS", b"OCL_ICD_FILENAMES"):
            loader = loader.replace(variable, variable.lower())
        (self.folder / "libOpenCL.so.1").write_bytes(loader)
        self.environment["LD_LIBRARY_PATH"] = str(self.folder)

    def test_launches_are_timed_and_the_program_sees_no_change(self):
        alone = subprocess.run([OPENCL, "introspect"], capture_output=True, text=True, check=True,
                               env=self.environment)
        run = self.stat("--", OPENCL, "introspect", "scale=4")
        self.assertEqual(self.last.stdout, alone.stdout)
        self.assertEqual(row(self.stat("--", OPENCL, "buffer"), "command buffer: vadd, scale")["time_ns"]["timed"], 2)
        self.assertEqual([row(run, name)["time_ns"]["timed"] for name in ("vadd", "scale")], [6, 4])
        self.assertEqual(run["notices"], [])

    def test_drivers_named_in_a_variable_that_the_loader_cuts_up(self):
        (self.folder / "loader.c").write_text(CUTTING_LOADER)
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "loader.so", "loader.c", "-ldl"], check=True, cwd=self.folder)
        driver = next(Path("/etc/OpenCL/vendors").glob("pocl*.icd")).read_text().strip()
        run = self.stat("--", "env", f"LD_PRELOAD={self.folder}/loader.so", "OCL_ICD_VENDORS=/nowhere", OPENCL, "vadd=2",
                        env={"OCL_ICD_FILENAMES": f"missing.so:{driver}", "ASAN_OPTIONS": "verify_asan_link_order=0"})
        self.assertEqual(row(run, "vadd")["launches"], 2)

    def test_trace(self):
        traced = trace(self, OPENCL, "vadd=2", "transfer=4096")["trace"]
        self.assertEqual((traced["linked_launches"], len(traced["copies"])), (2, 6))


class EmptyRuns(Case):
    def test_each_cause_has_its_own_message(self):
        causes = {
            "no-gpu-api": ["--", "true"],
            "no-kernels": ["--", OPENCL, "init"],
            "collector-not-loaded": ["--", OPENCL],
        }
        for code, arguments in causes.items():
            run = self.stat(*arguments)
            self.assertEqual((run["kernels"], list(notices(run))), ([], [code]))

    def test_api_that_we_do_not_see(self):
        (self.folder / "main.c").write_text("int ze(void); int main(void) { return ze(); }")
        (self.folder / "ze.c").write_text("int ze(void) { return 0; }")
        subprocess.run("cc -shared -fPIC -o libze_loader.so ze.c && "
                       "cc -o app main.c -L. -lze_loader -Wl,-rpath,$PWD", shell=True, check=True,
                       cwd=self.folder)
        self.assertIn("Level Zero", notices(self.stat("--", "./app"))["api-unsupported"])

"""--backend sim on small kernels whose counts can be worked out on paper."""

import shutil
import unittest

from harness import OPENCL, WORKLOADS, Case, notices, row
from khronos import REBUILDS

SOURCE = """
#define K(name) kernel void name(global float *a, global float *b, global float *c)
#define I get_global_id(0)
#define L get_local_id(0)
K(add) { c[I] = a[I] + b[I]; }
__attribute__((reqd_work_group_size(16, 1, 1))) K(fixed) { c[I] = a[I]; }
K(strided) { c[I] = a[I * 33]; }
K(wide) { ((global float16 *)c)[I] = ((global float16 *)a)[I]; }
K(parts) { float4 p = ((global float4 *)a)[I]; p.x += 1; p.y *= 2; p.z -= 3; p.w *= p.x;
           ((global float4 *)c)[I] = p; }
K(divergent) { if (I % 32 < 8) c[I] = a[I]; }
K(fused) { c[I] = fma(a[I], b[I], 3.0f) * b[I]; }
K(banks) { local float t[64 * 4]; t[L * 4] = a[I]; barrier(CLK_LOCAL_MEM_FENCE); c[I] = t[(63 - L) * 4]; }
K(broadcast) { local float t[64]; t[L] = a[I]; barrier(CLK_LOCAL_MEM_FENCE); c[I] = t[get_group_id(0) % 64]; }
K(copy) { local float t[64]; event_t e = async_work_group_copy(t, a + I - L, 64, 0);
          wait_group_events(1, &e); c[I] = t[L]; }
K(append) { if (I * 2654435761u >> 7 & 1) c[atomic_inc((global int *)b) * 5 % 4096] = a[I]; }
"""


@unittest.skipUnless(shutil.which("oclgrind"), "no Oclgrind")
class Simulated(Case):
    def simulate(self, *steps, arch="gfx1100", options=(), **more):
        return self.stat("--backend", "sim", "--arch", arch, "-e", "full", *options, "--",
                         WORKLOADS / "opencl_source", SOURCE, "new 1048576", *steps, **more)

    def expect(self, kernel, **wanted):
        self.assertEqual({name: kernel["metrics"][name]["value"] for name in wanted}, wanted)

    def test_counts_on_a_chip_with_whole_lines(self):
        names = ["add", "strided", "wide", "parts", "divergent", "fused", "banks", "broadcast", "copy"]
        run = self.simulate(*(step for name in names for step in ("new 1048576", f"{name} 1024 64")))
        self.expect(row(run, "add"), waves=32, l1_requests=96, l1_hits=0, l2_misses=96, flops=1024,
                    dram_read_bytes=8192, dram_write_bytes=4096, instructions=32 * 9)
        self.expect(row(run, "strided"), l1_requests=1024 + 32, dram_read_bytes=1024 * 128)
        # Four instructions of 16 bytes a lane each touch the same 16 lines.
        self.expect(row(run, "wide"), l1_requests=2 * 32 * 4 * 16, l1_hits=32 * 3 * 16,
                    dram_read_bytes=65536, dram_write_bytes=65536)
        self.expect(row(run, "parts"), l1_requests=2 * 32 * 4)
        self.expect(row(run, "divergent"), l1_requests=64, dram_write_bytes=32 * 32)
        self.expect(row(run, "fused"), flops=3 * 1024)
        self.expect(row(run, "banks"), shared_bank_conflicts=32 * 2 * 3)
        self.expect(row(run, "broadcast"), shared_bank_conflicts=0)
        self.expect(row(run, "copy"), l1_requests=64, dram_read_bytes=4096)

    def test_counts_on_chips_with_sectors_and_with_wide_waves(self):
        run = self.simulate("add 1024 64", "new 1048576", "strided 1024 64", arch="H100")
        self.expect(row(run, "add"), waves=32, l1_requests=384, l2_requests=96, dram_write_bytes=0)
        self.expect(row(run, "strided"), dram_read_bytes=1024 * 64)
        for arch in "gfx942", "gfx950":
            self.expect(row(self.simulate("add 960 96", arch=arch), "add"), waves=20)

    def test_every_value_says_what_it_is(self):
        run = self.simulate("add 64 64")
        add = row(run, "add")
        states = {name: value["state"] for name, value in add["metrics"].items()}
        self.assertEqual(states.pop("work_items"), "measured")
        for name in "cycles", "occupancy", "dram_bandwidth":
            self.assertEqual(states.pop(name), "unsupported")
        self.assertEqual(set(states.values()), {"simulated"})
        self.assertEqual((add["time_ns"]["state"], add["time_ns"]["sum"]), ("unsupported", None))
        self.assertEqual(run["devices"][0]["name"], "simulated Radeon RX 7900 XTX")

    def test_the_l2_stays_warm_until_the_host_writes_even_past_a_filter(self):
        run = self.simulate("add 1024 64", "add 1024 64", "new 1048576", "add 1024 64",
                            options=["--by", "launch", "--skip", 1])
        self.assertEqual([kernel["metrics"]["dram_read_bytes"]["value"] for kernel in run["kernels"]],
                         [0, 8192])

    def test_threads_change_nothing_even_with_atomics(self):
        runs = [self.simulate("append 8192 64", "add 16384 32", env={"OCLGRIND_NUM_THREADS": threads})
                for threads in ("1", "7")]
        self.assertEqual(*(run["kernels"] for run in runs))
        self.assertGreater(row(runs[0], "append")["metrics"]["l2_requests"]["value"], 512)

    def test_a_product_is_played_as_itself_or_says_whose_sizes_it_has(self):
        for product, name, units in (("rx7900xt", "Radeon RX 7900 XT", "84"), ("RX 7900 XTX", "Radeon RX 7900 XTX", "96"),
                                     ("pro w7800", "Pro W7800, with the sizes of the Radeon RX 7900 XTX", "96")):
            device = self.simulate("add 64 64", arch=product)["devices"][0]
            self.assertEqual((device["name"], str(device["properties"]["compute_units"])), (f"simulated {name}", units))

    def test_no_group_size_gets_one_that_a_gpu_would_choose(self):
        run = self.simulate("add 1024 0", "add 300 0", "fixed 1024 0")
        self.assertCountEqual([(k["name"], k["group_size"][0], k["metrics"]["waves"]["value"]) for k in run["kernels"]],
                              [("add", 256, 32), ("add", 150, 10), ("fixed", 16, 64)])
        self.assertIn("group-size-chosen", notices(run))
        run = self.simulate("add 64 1")
        self.expect(row(run, "add"), waves=64)
        self.assertEqual([notice["text"] for notice in run["notices"] if "group" in notice["code"]], [])

    def test_a_long_launch_shows_its_progress_in_a_log(self):
        # The third of four groups never ends, and the first line is not due for five seconds.
        source = SOURCE + "K(stuck) { while (get_group_id(0) == 2 && ((volatile global int *)c)[I] != -1); }"
        process = self.start("stat", "--backend", "sim", "--", "sh", "-c", 'sleep 4; exec "$@"', "sh",
                             WORKLOADS / "opencl_source", source, "new 4096", "stuck 4 1",
                             env={"OCLGRIND_NUM_THREADS": "1"})
        line = next(line for line in process.stderr if "50%" in line)
        process.terminate()
        process.communicate(timeout=60)
        self.assertRegex(line, r"^gputally: \d+:\d\d, 0 launches of 1 kernels; 50% through stuck$")

    def test_other_code_under_one_name_is_another_row(self):
        run = self.stat("--backend", "sim", "--", OPENCL, "items=64", *REBUILDS)
        self.assertCountEqual([k["launches"] for k in run["kernels"]], [9, 2, 3, 4, 5, 6])
        self.assertEqual(row(self.stat("--", OPENCL, "rebuild=2", "bump"), "bump")["code"], row(run, "bump", launches=2)["code"])

    def test_cold_caches_give_every_launch_the_same(self):
        run = self.simulate("add 1024 64", "add 1024 128", "add 1024 256", options=["--cold-caches"])
        self.assertEqual([kernel["metrics"]["dram_read_bytes"]["value"] for kernel in run["kernels"]], [8192] * 3)
        self.assertIn("--backend sim", self.gputally("stat", "--cold-caches", "--", "true", status=125).stderr)

    def test_amds_names_count_as_under_rocprof(self):
        run = self.simulate("add 1024 64", arch="mi100", options=["-e", "SQ_WAVES,FETCH_SIZE,TCC_EA_RDREQ_sum"])
        self.expect(row(run, "add"), SQ_WAVES=16, FETCH_SIZE=8, TCC_EA_RDREQ_sum=128)
        self.assertEqual(row(run, "add")["metrics"]["FETCH_SIZE"]["state"], "simulated")
        self.expect(row(self.json("report", "-e", "WRITE_SIZE"), "add"), WRITE_SIZE=4)


class Refusals(Case):
    def test_an_unknown_chip_is_refused_with_the_known_ones(self):
        for arch in "gfx9999x", "gfx906":
            said = self.gputally("stat", "--backend", "sim", "--arch", arch, "--", "true", status=125)
            self.assertIn("gfx942 (Instinct MI300X)", said.stderr)

    def test_a_missing_oclgrind_is_named(self):
        said = self.gputally("stat", "--backend", "sim", "--", "true", status=125,
                             env={"GPUTALLY_OCLGRIND": str(self.folder)})
        self.assertIn("apt-get install oclgrind", said.stderr)

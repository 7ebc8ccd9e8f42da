"""The Vulkan collector on lavapipe, and its performance query on a layer that plays RADV."""

import re
import shutil
import subprocess

from harness import WORKLOADS, notices, row
from khronos import LAVAPIPE, VALIDATION, VULKAN, OnLavapipe, calls, complaints, marks_before_each_launch, select, trace

STAND_IN = "VK_LAYER_GPUTALLY_stand_in"
EVERYTHING = "batch=40 anew=3 resubmit=3 secondary secondary=35 indirect=2 pile=5 labels passes result".split()


def values(kernel, *names):
    return [kernel["metrics"][name]["value"] for name in names]


def launches(run):
    return {kernel["name"]: kernel["launches"] for kernel in run["kernels"]}


def written(kernel):
    """RADV's sum is too high, so the value is an estimate."""
    metric = kernel["metrics"]["dram_write_bytes"]
    assert metric["state"] == "estimated" and "96" in metric["why"], metric
    return metric["value"]


def shapes(run):
    return {(k["name"], k["work_items"] and tuple(k["work_items"])): k["launches"] for k in run["kernels"]}


class Launches(OnLavapipe):
    def test_every_way_to_dispatch_has_its_invocations(self):
        for way, count in {"batch": 1, "indirect": 1, "secondary": 1, "resubmit": 3}.items():
            with self.subTest(way):
                run = self.stat("-e", "invocations", "--", VULKAN, "items=1048576", "group=256", f"{way}={count}")
                kernel = row(run, "vadd", work_items=[1048576, 1, 1], group_size=[256, 1, 1], launches=count)
                invocations = kernel["metrics"]["invocations"]
                self.assertEqual((invocations["value"], invocations["counted"]), (1048576, count))
                self.assertEqual((kernel["time_ns"]["state"], kernel["time_ns"]["timed"]), ("measured", count))
                self.assertEqual(complaints(run), [])

    def test_statistics_keep_to_the_budget(self):
        for option, counted in {"3": 3, "all": 40}.items():
            kernel = row(self.stat("-e", "invocations", "--per-kernel", option, "--", VULKAN, "batch=40"), "vadd")
            self.assertEqual((kernel["metrics"]["invocations"]["counted"], kernel["time_ns"]["timed"]), (counted, 40))

    def test_indirect_shapes_are_those_that_the_device_wrote(self):
        run = self.stat("--", VULKAN, "rows=3", "indirect=3")
        self.assertCountEqual([kernel["work_items"] for kernel in run["kernels"]],
                              [[1024, 3, 1], [960, 3, 1], [896, 3, 1]])

    def test_each_run_of_one_buffer_has_its_own_time(self):
        self.stat("--", VULKAN, "pile=6", "secondary=40", "resubmit=4")
        spans = select(self, "SELECT start_ns, duration_ns FROM launches ORDER BY sequence")
        self.assertEqual(len({start for start, _ in spans}), 50)
        self.assertTrue(all(duration > 0 for _, duration in spans))

    def test_work_runs_once_and_validation_finds_nothing(self):
        run = self.stat("--by", "kernel", "--", VULKAN, *EVERYTHING, "destroy", env={"VK_INSTANCE_LAYERS": VALIDATION})
        self.assertEqual((self.last.stdout, launches(run)["vadd"]), ("92\n", 92))

    def test_time_lies_within_the_programs_own_and_on_the_host_clock(self):
        run = self.stat("--", VULKAN, "query=1")
        self.assertTrue(0 < row(run, "vadd")["time_ns"]["sum"] <= int(self.last.stdout))
        self.stat("--", VULKAN, "batch=0", "clock", "sleep=5", "batch=2", "sleep=5", "clock", "sleep=5", "pile=2")
        self.assertEqual(marks_before_each_launch(self), [1, 1, 2, 2])

    def test_programs_own_statistics_keep_working(self):
        run = self.stat("-e", "invocations", "--", VULKAN, "statistics", "query=0", "batch", "passes", "destroy",
                        env={"VK_INSTANCE_LAYERS": VALIDATION})
        kernel = row(run, "vadd")
        self.assertEqual((self.last.stdout, kernel["launches"], kernel["metrics"]["invocations"]["counted"]),
                         ("2048\n", 4, 2))

    def test_old_and_read_only_requests(self):
        run = self.stat("-e", "invocations", "--", VULKAN, "old", "batch", env={"VK_INSTANCE_LAYERS": VALIDATION})
        self.assertEqual((self.last.stdout, values(row(run, "vadd"), "invocations")), ("", [1024]))
        self.assertIn("llvmpipe", select(self, "SELECT value FROM pairs WHERE key = 'vulkan_driver'")[0][0])
        kernel = row(self.stat("-e", "invocations", "--", VULKAN, "frozen", "batch"), "vadd")
        self.assertEqual((kernel["time_ns"]["timed"], kernel["metrics"]["invocations"]["state"]), (1, "unsupported"))

    def test_names(self):
        names = launches(self.stat("--", VULKAN, "batch", "entry=0", "batch=2", "labels", "named", "batch=3"))
        hashed = next(name for name in names if re.fullmatch(r"main_[0-9a-f]{8}", name))
        self.assertEqual(names, {"vadd": 1, hashed: 3, "blur": 1, "my pipeline": 3})

    def test_other_code_or_constants_under_one_name_are_another_row(self):
        run = self.stat("--", VULKAN, *"batch other batch=2 scale=3 batch=3 indirect other=0 scale=1 batch=6".split())
        self.assertCountEqual([(k["name"], k["launches"]) for k in run["kernels"]], [("vadd", 7), ("vadd", 2), ("vadd", 4)])
        sweep = self.stat("--", VULKAN, "group=32", "batch", "group=128", "batch")
        self.assertEqual([k["code"] for k in sweep["kernels"]], [row(run, "vadd", launches=7)["code"]] * 2)

    def test_render_passes(self):
        run = self.stat("--", VULKAN, "passes")
        self.assertCountEqual([(kernel["name"], kernel["launches"], kernel["time_ns"]["state"])
                               for kernel in run["kernels"] if kernel["kind"] == "render_pass"],
                              [("render pass 1x8", 1, "measured"), ("render pass 2x8", 1, "measured"),
                               ("render pass 3x8", 1, "not_collected")])

    def test_filters(self):
        run = self.stat("-k", "^v", "--skip", 2, "--count", 4, "--", VULKAN, "resubmit=3", "named", "batch=5",
                        "named=0", "items=128", "batch=9")
        self.assertCountEqual([(k["work_items"][0], k["launches"]) for k in run["kernels"]], [(1024, 1), (128, 3)])

    def test_missing_counters_name_the_drivers_that_have_them(self):
        rate = row(self.stat("--", VULKAN, "batch"), "vadd")["metrics"]["l2_hit_rate"]
        self.assertEqual((rate["state"], rate["value"]), ("unsupported", None))
        self.assertIn("RADV", rate["why"])

    def test_users_own_layer_path_is_kept(self):
        run = self.stat("--", VULKAN, "batch", env={"VK_LAYER_PATH": str(WORKLOADS / "vulkan-layers"),
                                                   "VK_INSTANCE_LAYERS": STAND_IN})
        self.assertEqual((launches(run), run["devices"][0]["name"]), ({"vadd": 1}, "Stand-in GPU"))


class Extensions(OnLavapipe):
    def stat(self, *words, below=f":{VALIDATION}"):
        """The validation layer sees what the stand-in makes of the program's commands and ours."""
        run = super().stat("-e", "invocations", "--", VULKAN, "extended", *words, env={
            "VK_ADD_LAYER_PATH": str(WORKLOADS / "vulkan-layers"), "VK_INSTANCE_LAYERS": STAND_IN + below,
            "STAND_IN": "newer no-query"})
        self.assertEqual(self.last.stdout, "")
        self.assertEqual([k["name"] for k in run["kernels"] if k["time_ns"]["timed"] != k["launches"]], [])
        return run

    def test_skipped_dispatch_is_no_launch(self):
        run = self.stat("conditional=0", "conditional=3", "conditional=1", "items=128", "conditional=2")
        self.assertEqual((shapes(run), complaints(run)), ({("vadd", (1024, 1, 1)): 10, ("vadd", (128, 1, 1)): 10}, []))
        self.assertEqual(values(row(run, "vadd", work_items=[1024, 1, 1]), "invocations"), [1024])
        run = self.stat("conditional=4", "items=128", "conditional=5", below="")
        self.assertEqual((shapes(run), complaints(run)), ({("vadd", (128, 1, 1)): 10}, []))

    def test_sizes_are_read_at_an_address_and_under_newer_usage_flags(self):
        for chain in range(3):
            run = self.stat(f"flags2={chain}", "address=5", "indirect")
            self.assertEqual(shapes(run), {("vadd", (320, 2, 1)): 1, ("vadd", (1024, 1, 1)): 1})
            self.assertEqual(values(row(run, "vadd", work_items=[320, 2, 1]), "invocations"), [640])

    def test_generated_commands_are_all_counted(self):
        run = self.stat(*["generated=1"] * 10, "generated=60", "chosen", "generated=3", "draws")
        self.assertEqual(launches(run), {"vadd (generated commands)": 11, "generated commands": 1, "vadd": 1,
                                         "render pass 4x8": 1})
        self.assertEqual({k["name"]: k["metrics"]["invocations"]["counted_sum"] for k in run["kernels"]
                          if "generated" in k["name"]},
                         {"vadd (generated commands)": 64 * (10 * 2 + 61), "generated commands": 64 * 4})

    def test_shader_objects_have_names_and_shapes(self):
        run = self.stat("items=64", "object=12", "items=3200", "named", "object=12", "named=0", "entry=0", "object")
        self.assertEqual(values(row(run, "vadd", launches=12, work_items=[64, 1, 1]), "invocations"), [64])
        self.assertEqual(values(row(run, "my shader", launches=12, group_size=[64, 1, 1]), "invocations"), [3200])
        self.assertRegex(" ".join(launches(run)), r"main_[0-9a-f]{8}")

    def test_code_that_comes_without_its_words_has_a_row_and_a_true_mean(self):
        for way in (["identifier", "entry=0"], ["binary"]):
            launch = "batch" if "identifier" in way else "object"
            run = self.stat(*way, f"{launch}=3", "other", "items=128", f"{launch}=2")
            self.assertCountEqual([(k["launches"], *values(k, "invocations")) for k in run["kernels"]],
                                  [(3, 1024), (2, 128)])
            self.assertEqual(len({name for name in launches(run) if re.fullmatch(r"main_[0-9a-f]{8}", name)}), 2)
        run = self.stat("identifier", "items=64", "batch=10", "items=1344", "batch=10")
        self.assertEqual(sum(k["metrics"]["invocations"]["counted_sum"] for k in run["kernels"]), 14080)

    def test_rays_have_their_sizes(self):
        found = shapes(self.stat("rays=0", "rays=1", "named", "rays=1"))
        hashed = next(name for name, _ in found if re.fullmatch(r"raygen_[0-9a-f]{8}", name))
        self.assertEqual(found, {(name, size): 1 for name in (hashed, "pipeline 1", "my rays")
                                 for size in ((8, 4, 2), (5, 3, 1), (7, 1, 1))})

    def test_other_work_is_timed_or_named_in_a_notice(self):
        run = self.stat("vendors")
        self.assertEqual(shapes(run), {
            ("saxpy(float*)", (96, 2, 1)): 2, ("pipeline 1", None): 1, ("copy acceleration structure", None): 1,
            ("build bottom-level acceleration structures", None): 1, ("build acceleration structures", None): 1,
            ("update top-level acceleration structure", None): 1})
        self.assertIn("vkCmdDecodeVideoKHR", notices(run)["work-not-timed"])


class Endings(OnLavapipe):
    def test_nothing_is_lost_at_a_sudden_exit(self):
        run = self.stat("--", VULKAN, "resubmit=3", "pile=4", "_exit=7", status=7)
        self.assertEqual((launches(run), complaints(run)), ({"vadd": 7}, []))

    def test_work_that_never_ran_is_missed(self):
        run = self.stat("--", VULKAN, "batch", "stuck", "pile=2", "_exit=0")
        self.assertEqual(launches(run), {"vadd": 1})
        self.assertIn("2 launches", notices(run)["launches-lost"])

    def test_stall(self):
        run = self.stat("--stall", "3s", "--", VULKAN, "nowait=2", "stuck", "pile", "sleep=100000", status=124)
        self.assertEqual((launches(run), run["run"]["ended"]["how"]), ({"vadd": 2}, "stall"))


class Ranges(OnLavapipe):
    def test_labels_of_queues_and_buffers_nest(self):
        run = self.stat("--by", "range", "--", VULKAN, "labels", "batch")
        self.assertCountEqual([(kernel["range"], kernel["launches"]) for kernel in run["kernels"]],
                              [("frame/post/blur", 1), ("frame/post", 1), (None, 1)])
        self.assertEqual(launches(self.stat("--range", "post", "--", VULKAN, "labels", "batch=3")), {"vadd": 2})

    def test_trace_links_launches_to_submits(self):
        traced = trace(self, VULKAN, "batch=3", "pile=2", "labels")["trace"]
        self.assertEqual([calls(traced)[name] for name in ("vkQueueSubmit", "vkQueueSubmit2", "vkWaitSemaphores")],
                         [2, 2, 1])
        self.assertEqual(traced["linked_launches"], 7)
        self.assertIn("frame", [each["name"] for each in traced["ranges"]])


class UnderOpenCL(OnLavapipe):
    def test_launch_that_both_see_appears_once_with_the_values_of_both(self):
        run = self.stat("-e", "invocations", "--", VULKAN, "batch", "sleep=20", "opencl", "opencl")
        kernel = row(run, "vadd", launches=3)
        self.assertEqual((values(kernel, "invocations"), kernel["shared_bytes"]), ([1024], 64))

    def test_launches_apart_in_time_stay_apart(self):
        run = self.stat("--", VULKAN, "opencl=0", "sleep=20", "batch")
        self.assertEqual([kernel["launches"] for kernel in run["kernels"]], [1, 1])

    def test_trace_links_it_to_the_programs_own_call(self):
        trace(self, VULKAN, "opencl")
        self.assertEqual(select(self, """
            SELECT text FROM launches JOIN trace_links USING (process, sequence, kernel)
            JOIN trace_spans USING (link) JOIN trace_names ON trace_names.id = name"""), [("clEnqueueNDRangeKernel",)])


class PerformanceQuery(OnLavapipe):
    """The stand-in's values are for each group: 2 waves, 768 bytes read and 256 written."""

    def setUp(self):
        super().setUp()
        self.environment.update({"VK_ADD_LAYER_PATH": str(WORKLOADS / "vulkan-layers"),
                                 "VK_INSTANCE_LAYERS": STAND_IN, "STAND_IN": "software"})

    def test_counted_launches_are_spread_over_the_run(self):
        run = self.stat("--by", "launch", "--", VULKAN, "anew=60")
        counted = [each["launch"] for each in run["kernels"] if each["metrics"]["waves"]["counted"]]
        self.assertEqual({number // 20 for number in counted}, {0, 1, 2})

    def test_passes_rotate(self):
        run = self.stat("--per-kernel", "8", "--", VULKAN, "anew=20", "items=512", "batch", "result")
        kernel = row(run, "vadd", launches=20)
        self.assertEqual(values(kernel, "l1_hit_rate", "l2_hit_rate", "waves", "dram_read_bytes"), [25, 75, 32, 12288])
        self.assertEqual(written(kernel), 4096)
        rate = kernel["metrics"]["l2_hit_rate"]
        self.assertEqual((rate["unit"], rate["state"], rate["counted"], rate["counted_sum"]),
                         ("percent", "measured", 8, None))
        self.assertEqual((run["run"]["passes"], kernel["time_ns"]["timed"], self.last.stdout), (2, 4, "21\n"))
        once = row(run, "vadd", launches=1)
        self.assertEqual(values(once, "l2_hit_rate", "waves", "dram_read_bytes"), [75, 16, None])
        self.assertIn("--passes rerun", once["metrics"]["dram_read_bytes"]["why"])

    def test_a_rare_push_constant_is_counted(self):
        run = self.stat("-e", "vk_valu_instructions", "--by", "launch", "--", VULKAN,
                        *"push=1 nowait=230 push=50 nowait push=1 batch=20".split())
        counted = [value for kernel in run["kernels"] for value in values(kernel, "vk_valu_instructions") if value]
        self.assertEqual(max(counted), 50 * 16 * 14)
        self.assertLess(len(counted), 150)

    def test_rerun_reaches_secondary_buffers(self):
        self.assertIn("--passes rerun", row(self.stat("--", VULKAN, "secondary"), "vadd")["metrics"]["waves"]["why"])
        kernel = row(self.stat("--passes", "rerun", "--", VULKAN, "secondary"), "vadd", launches=1)
        self.assertEqual((values(kernel, "dram_read_bytes"), written(kernel)), ([12288], 4096))
        self.assertEqual(values(row(self.stat("-e", "waves", "--", VULKAN, "secondary"), "vadd"), "waves"), [32])

    def test_work_runs_once_and_validation_finds_nothing(self):
        for metrics in ("default", "l2_hit_rate"):
            self.stat("-e", metrics, "--per-kernel", "all", "--", VULKAN, *EVERYTHING, "destroy",
                      env={"VK_INSTANCE_LAYERS": f"{VALIDATION}:{STAND_IN}"})
            self.assertEqual(self.last.stdout, "92\n")

    def test_skipped_launches_do_not_use_up_the_budget(self):
        run = self.stat("-e", "memory,invocations", "--skip", 30, "--count", 2, "--", VULKAN, "anew=40")
        kernel = row(run, "vadd", launches=2)
        self.assertEqual((values(kernel, "dram_read_bytes", "invocations"), written(kernel)), ([12288, 1024], 4096))

    def test_hits_and_misses_are_unsupported(self):
        metrics = row(self.stat("-e", "cache", "--", VULKAN, "resubmit=3"), "vadd")["metrics"]
        self.assertEqual({name for name, metric in metrics.items() if metric["state"] != "unsupported"},
                         {"l1_hit_rate", "l2_hit_rate"})
        self.assertEqual(metrics["l1_hit_rate"]["counted"], 3)

    def test_counters_are_found_by_name(self):
        kernel = row(self.stat("--", VULKAN, "batch", env={"STAND_IN": "rdna3"}), "vadd")
        self.assertEqual(values(kernel, "l1_hit_rate", "l2_hit_rate"), [25, 75])
        self.assertEqual(kernel["metrics"]["instructions"]["state"], "unsupported")
        kernel = row(self.stat("-e", "vk_valu_busy,vk_waves", "--", VULKAN, "batch=2", env={"STAND_IN": "anv"}), "vadd")
        self.assertEqual([(metric["value"], metric["counted_sum"]) for metric in kernel["metrics"].values()],
                         [(30, None), (32, 64)])

    def test_each_obstacle_is_named_and_times_remain(self):
        for play, reason in {"busy": "profiling lock", "no-query": "Mesa 26.2", "idle-l0": "no requests"}.items():
            kernel = row(self.stat("--", VULKAN, "batch", env={"STAND_IN": play}), "vadd")
            self.assertIsNone(kernel["metrics"]["l1_hit_rate"]["value"])
            self.assertIn(reason, kernel["metrics"]["l1_hit_rate"]["why"])
            self.assertEqual(kernel["time_ns"]["timed"], 1)

    def test_clvk_is_given_the_queue_that_counts(self):
        self.environment["STAND_IN"] = "rdna3 async"
        run = self.stat("-e", "cache", "--", VULKAN, "clvk", "batch")
        self.assertEqual(values(row(run, "vadd"), "l1_hit_rate", "l2_hit_rate"), [25, 75])
        self.assertIn("queue-family-changed", notices(run))
        self.assertNotIn("queue-family-changed", notices(self.stat("--per-kernel", 0, "--", VULKAN, "clvk", "batch")))
        other = row(self.stat("-e", "cache", "--", VULKAN, "clvk=2", "batch"), "vadd")
        self.assertIn("RADV_QUEUE_DISABLE=compute", other["metrics"]["l2_hit_rate"]["why"])

    def test_clocks_are_compared_under_the_newer_name(self):
        self.stat("--", VULKAN, "batch", env={"STAND_IN": "khr-clock"})
        self.assertEqual(self.last.stdout, "calibrated\n")

    def test_intel_chip_that_counts_no_threads_has_no_waves(self):
        planned = self.gputally("plan", "--backend", "vulkan", "-e", "waves,vk_valu_busy", env={"STAND_IN": "anv"})
        self.assertRegex(planned.stdout, "Unsupported.*waves.*does not have this counter")

    def test_list(self):
        listed = {metric["name"]: metric for metric in self.json("list")["metrics"]}
        self.assertEqual(listed["vk_l0_cache_hit_ratio"]["unit"], "percent")
        self.assertEqual(sum(name.startswith("vk_") for name in listed), 17)

    def test_plan_with_no_device_is_that_of_the_real_driver(self):
        metrics = ("-e", "full,vk_valu_busy,vk_l1_cache_hit_ratio")
        self.environment["VK_INSTANCE_LAYERS"] = ""
        offline = self.json("plan", "--arch", "radv-rdna2", *metrics)["passes"]
        self.assertEqual(len(offline), 2)
        # Older Mesa can play a chip that it does not have, and then lists and packs its counters.
        self.environment["RADV_FORCE_FAMILY"] = "navi21"
        del self.environment["VK_ICD_FILENAMES"]
        if "Null hardware" not in self.start("doctor").communicate()[0]:
            self.skipTest("RADV has no null device")
        self.assertEqual(self.json("plan", "--backend", "vulkan", *metrics)["passes"], offline)

    def test_launches_go_to_the_right_card(self):
        for bus, vendor in (("01", "0x10de"), ("0b", "0x1002"), ("0c", "0x1002")):
            slot = self.folder / f"sys/bus/pci/devices/0000:{bus}:00.0"
            slot.mkdir(parents=True)
            (slot / "class").write_text("0x030000\n")
            (slot / "vendor").write_text(vendor + "\n")
        # A second copy of the driver is a second device.
        linked = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True).stdout
        shutil.copy(re.search(r"=> (\S+/libvulkan_lvp.so)", linked)[1], self.folder / "twin.so")
        (self.folder / "twin.json").write_text(
            '{"file_format_version": "1.0.0", "ICD": {"library_path": "./twin.so", "api_version": "1.3.0"}}')
        self.environment["VK_ICD_FILENAMES"] = ":".join(map(str, [*LAVAPIPE, self.folder / "twin.json"]))
        script = ["sh", "-c", f"{VULKAN} device=0 batch=2; {VULKAN} device=1 batch=3"]
        run = self.stat("--sysfs", "sys", "--", *script)
        self.assertEqual({k["device"]: (k["launches"], *values(k, "waves")) for k in run["kernels"]},
                         {2: (2, 32), 1: (3, 32)})
        self.assertEqual(launches(self.stat("--sysfs", "sys", "-d", 1, "--", *script)), {"vadd": 3})

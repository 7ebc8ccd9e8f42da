"""Calibration, whose fault a failure is, and recall, on the stand-in ROCm."""

import json
import signal

import rocm
from harness import notices, row

L2 = "l2_hit_rate,dram_read_bytes,waves"
ABORTED = 128 + signal.SIGABRT


def verdicts(result):
    """For each metric, the set of its checks' verdicts."""
    found = {}
    for check in result["checks"]:
        found.setdefault(check["metric"], set()).add(check["verdict"])
    return found


def states(run):
    return {name: value["state"] for name, value in row(run, "k")["metrics"].items()}


def recalled(done):
    return [line for line in done.stderr.splitlines() if line.startswith("gputally: ledger: ")]


class Case(rocm.Case):
    def install(self, *chips, **options):
        super().install(*chips, **options)
        self.environment["LD_LIBRARY_PATH"] = str(rocm.STANDIN / "hip")

    def calibrate(self, options, **more):
        return self.json("calibrate", "--sysfs", self.machine.sysfs, *options.split(), **more)

    def bisect(self, options, steps, status=1):
        return json.loads(self.gputally("doctor", "--bisect", "-f", "json", "--sysfs", self.machine.sysfs,
                                        *options.split(), "--", rocm.SCRIPT, *steps.split(), status=status).stdout)


class Calibration(Case):
    def test_gated_counters_fail_and_then_pass_under_stable_clocks(self):
        self.install()
        gated = self.calibrate(f"-e {L2} --clocks leave", status=1)
        self.assertEqual({name for name, all in verdicts(gated).items() if "fail" in all},
                         {"l2_hit_rate", "dram_read_bytes"})
        self.assertEqual(verdicts(gated)["waves"], {"pass"})
        stable = self.calibrate(f"-e {L2} --clocks stable")
        self.assertEqual(verdicts(stable), dict.fromkeys(L2.split(","), {"pass"}))
        waves = next(check for check in stable["checks"] if check["metric"] == "waves")
        self.assertEqual((waves["expected"], waves["got"]), (32768, 32768))
        # Each verdict stays with its own clock state.
        self.assertIn("calibrated", notices(self.profile(f"-e {L2}", "times=4 run=k")))
        self.assertIn("calibration-failed", notices(self.profile(f"-e {L2} --clocks leave", "times=4 run=k")))

    def test_a_counter_that_reads_half_is_suspect_under_any_name_until_it_passes(self):
        self.install("gfx942", faults="half-reads")
        self.assertIn("not-calibrated", notices(self.profile("-e FETCH_SIZE", "run=k")))
        result = self.calibrate("-e FETCH_SIZE,SQ_WAVES", status=1)
        failed = next(check for check in result["checks"] if check["verdict"] == "fail")
        self.assertEqual((failed["metric"], failed["expected"]), ("FETCH_SIZE", 2 * failed["got"]))
        self.assertRegex(self.gputally("calibrate", "--sysfs", self.machine.sysfs, "-e", "FETCH_SIZE",
                                       status=1).stdout, r"524,288 KiB +262,144 KiB")
        run = self.profile("-e dram_read_bytes,SQ_WAVES,l2_hits", "times=4 run=k")
        self.assertEqual(states(run), {"dram_read_bytes": "suspect", "SQ_WAVES": "measured", "l2_hits": "measured"})
        self.assertEqual(row(run, "k")["metrics"]["dram_read_bytes"]["raw"], 8 << 20)
        self.assertIn("l2_hits not judged", notices(run)["calibration-failed"])
        self.environment["STANDIN_FAULTS"] = ""
        self.calibrate("-e dram_read_bytes")
        self.assertEqual(states(self.profile("-e dram_read_bytes", "run=k")), {"dram_read_bytes": "measured"})

    def test_calibrations_outlive_the_database_and_the_newest_stands(self):
        self.install("gfx942", faults="half-reads")
        self.calibrate("-e FETCH_SIZE", status=1)
        entries = self.json("log", "FETCH_SIZE")
        (self.home / "ledger.db").write_text("damaged" * 1000)
        self.gputally("repair")
        self.assertEqual(self.json("log", "FETCH_SIZE"), entries)
        self.assertEqual(states(self.profile("-e FETCH_SIZE", "run=k")), {"FETCH_SIZE": "suspect"})
        copy, = self.home.glob("entries/*")
        copy.write_text(copy.read_text().replace(entries["entries"][0]["time"], "2020-02-02T10:00:00Z"))
        copy.rename(copy.with_name("20200202100000-00000001.json"))
        (self.home / "ledger.db").unlink()
        self.environment["STANDIN_FAULTS"] = ""
        self.calibrate("-e FETCH_SIZE")
        self.gputally("repair")
        self.assertEqual(len(self.json("log", "--kind", "calibration")["entries"]), 2)
        self.assertEqual(states(self.profile("-e FETCH_SIZE", "run=k")), {"FETCH_SIZE": "measured"})

    def test_a_calibration_does_not_outlive_its_driver(self):
        self.install("gfx942")
        self.calibrate("-e waves")
        self.assertIn("calibrated", notices(self.profile("-e waves", "run=k")))
        self.machine.write("sys/module/amdgpu/version", "6.17.0\n")
        self.assertIn("not-calibrated", notices(self.profile("-e waves", "run=k")))

    def test_peaks_reach_later_runs(self):
        self.install("gfx942")
        peaks = self.calibrate("-e roofline")["devices"][0]["peaks"]
        self.assertAlmostEqual(peaks["peak_bytes_per_second"] / 900e9, 1, delta=0.02)
        self.assertAlmostEqual(peaks["peak_flops_fp32"] / 60e12, 1, delta=0.02)
        properties = self.profile("-e waves", "run=k")["devices"][0]["properties"]
        self.assertEqual({name: int(properties[name]) for name in peaks}, peaks)

    def test_what_cannot_be_judged_says_so(self):
        self.install("gfx942")
        result = self.calibrate("-e SQ_INSTS_SALU,GL2C_HIT_sum")
        self.assertEqual(verdicts(result), {"SQ_INSTS_SALU": {"blind"}, "GL2C_HIT_sum": {"unsupported"}})
        self.assertIn("no known kernel", result["checks"][0]["why"])
        self.assertIn("l2_hits", self.gputally("calibrate", "--sysfs", self.machine.sysfs, "-e", "l2_hitz",
                                               status=2).stderr)
        self.assertIn("doctor", self.gputally("calibrate", "-d", 99, status=2).stderr)

    def test_writes_are_blind_when_the_l2_could_hold_them(self):
        self.install("gfx942")
        self.machine.write("sys/class/kfd/kfd/topology/nodes/1/caches/0/properties", "level 2\nsize 400000\n")
        check, = self.calibrate("-e dram_write_bytes")["checks"]
        self.assertEqual(check["verdict"], "blind")
        self.assertIn("write-back", check["why"])

    def test_each_device_has_its_own_answers(self):
        self.install("gfx1100", "gfx942")
        checks = self.calibrate("-e waves")["checks"]
        self.assertEqual([(check["device"], check["got"], check["verdict"]) for check in checks],
                         [(0, 32768, "pass"), (1, 16384, "pass")])

    def test_a_crash_is_negative_and_blames_no_counter(self):
        self.install("gfx942")
        result = self.calibrate("-e waves", status=1, env={"STANDIN_CRASH_ON": "SQ_WAVES"})
        self.assertIn("SIGABRT", result["devices"][0]["failure"])
        self.assertEqual(states(self.profile("-e waves", "run=k")), {"waves": "measured"})


class WhoseFault(Case):
    def test_a_crash_of_the_program_alone(self):
        self.install()
        said = notices(self.profile("-e waves", "run=crashes sync", status=ABORTED))["whose-fault"]
        self.assertIn("known kernel runs well", said)
        self.assertIn("--locate", said)
        said = notices(self.profile("-e waves --locate", "run=crashes sync", status=ABORTED))["whose-fault"]
        self.assertIn("crashed in a vendor library", said)

    def test_a_program_with_no_gpu_is_not_held_up(self):
        run = self.stat("--locate", "--", "sh", "-c", "sh -c 'kill -SEGV $$'; exit $?", status=128 + signal.SIGSEGV)
        self.assertRegex(notices(run)["whose-fault"], "crashed in the program .*program's own")

    def test_a_hang_is_placed(self):
        self.install()
        run = self.profile("-e waves --stall 300ms --grace 50ms", "run=hangs sync", status=124)
        self.assertRegex(notices(run)["whose-fault"], "hung in a vendor library.*runs well")

    def test_bisect_finds_the_device_and_the_counter(self):
        self.install("gfx942", "gfx1100")
        self.environment["STANDIN_CRASH_ON"] = "GL2C_MISS"
        result = self.bisect("-e waves,l2_hit_rate", "run=k gpu=1 run=k sync")
        self.assertEqual(result["smallest"], "-e GL2C_MISS -d 1")
        self.assertEqual([(step["recipe"], step["failed"]) for step in result["steps"][:3]],
                         [(None, False), ("--per-kernel 0", False), ("-e waves,l2_hit_rate", True)])
        self.assertRegex(result["findings"][0]["text"], "in a vendor library.*known kernel fails too")

    def test_bisect_tells_no_failure_from_the_programs_own(self):
        self.install()
        self.assertEqual(self.bisect("-e waves", "run=k exit=3")["findings"][0]["code"], "fails-unprofiled")
        self.assertEqual(self.bisect("-e waves", "run=k sync", status=0)["findings"][0]["code"], "no-failure")
        self.assertEqual(self.json("log"), {"entries": []})


class TheStory(Case):
    def test_each_mistake_meets_a_guard(self):
        self.install()
        # The profiler crashes on any kernel, and the team suspects its compiler.
        self.environment["STANDIN_CRASH_ON"] = "GL2C_HIT"
        run = self.profile("-e l2_hit_rate", "run=k sync", status=ABORTED)
        self.assertEqual(recalled(self.last), [])
        self.assertIn("the known kernel fails too, so this says nothing about your program",
                      notices(run)["whose-fault"])
        done = self.gputally("note", "--run", "last", "--verdict", "refuted", "counters work with our compiler")
        self.assertIn("covering the failure alone", done.stdout)
        self.assertEqual(self.bisect("-e l2_hit_rate", "run=k sync")["smallest"], "-e GL2C_HIT -d 0")

        # A colleague tries another program, and hears of it before and after.
        self.profile("-e l2_hit_rate", "run=other sync", status=ABORTED)
        before, after = recalled(self.last)[:3], recalled(self.last)[3:]
        self.assertRegex(before[0], "went wrong here before: run 1 .*SIGABRT, as did the known kernel")
        self.assertIn("-e GL2C_HIT", before[1])
        self.assertIn("counters work with our compiler", before[2])
        self.assertIn("the same has happened before: run 1", after[0])

        # The crash is cured. The counters are gated, and their zeros are no result.
        del self.environment["STANDIN_CRASH_ON"]
        run = self.profile("-e l2_hits,l2_misses --clocks leave", "run=k")
        self.assertEqual(states(run), {"l2_hits": "suspect", "l2_misses": "suspect"})
        self.calibrate("-e l2_hits --clocks leave", status=1)
        done = self.gputally("note", "--run", "last", "--verdict", "refuted", "padding helps the L2")
        self.assertIn("produced no values", done.stderr)
        wrong = self.json("log", "padding")["entries"][0]
        self.assertEqual((wrong["failure_only"], wrong["could_not_see"]),
                         (True, "l2_hits (suspect), l2_misses (suspect)"))

        # Nobody has to read the note: it speaks up.
        self.profile("-e l2_hits,l2_misses --clocks leave", "run=k")
        self.assertIn("had suspect values", recalled(self.last)[0])
        self.assertIn("(refuted, covering the failure alone): padding helps the L2", recalled(self.last)[1])

        # With stable clocks the counters are proven, and the idea can be judged.
        self.calibrate("-e l2_hits,l2_misses")
        run = self.profile("-e l2_hits,l2_misses", "run=k")
        self.assertEqual(set(states(run).values()), {"measured"})
        self.assertIn("calibrated", notices(run))
        self.gputally("note", "--run", "last", "--verdict", "confirmed", "--supersedes", wrong["id"], "it does help")
        self.profile("-e l2_hits,l2_misses", "run=k")
        self.assertEqual([line.partition(" (")[2] for line in recalled(self.last)], ["confirmed): it does help"])
        self.profile("-e waves", "run=new")
        self.assertEqual(recalled(self.last), [])

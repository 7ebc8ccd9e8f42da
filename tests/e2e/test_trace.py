"""`trace` and ranges, on timelines that the tests dictate."""

import json
import random
import shutil
import sqlite3
import subprocess
import unittest
from collections import Counter

import rocm
from harness import GPUTALLY, SOURCE, WORKLOADS, Case, has_backend, notices

SCRIPT = WORKLOADS / "timeline_script"
CALL, WAIT, COPY, RANGE, TASK, MARK = range(6)
A, B = "script:0", "script:1"

# Device A works in 1000-2000, 1500-2500 on another queue, 9000-9500 and 9700-9800.
KNOWN = [
    ("span", "start", CALL, 7, 100, 200, 1), ("launch", "first", A, 1, 1000, 2000, 1),
    ("span", "move", CALL, 7, 300, 400, 2), ("copy", "upload", A, 2, 1500, 2500, 2, 4096),
    ("span", "sync", WAIT, 7, 500, 2600, 0),
    ("span", "epoch", RANGE, 7, 50, 9900, 0), ("span", "load", RANGE, 7, 2700, 8000, 0),
    ("span", "inner", CALL, 7, 3100, 3200, 0), ("span", "allocate", CALL, 7, 3000, 4000, 0),
    ("span", "elsewhere", CALL, 8, 2600, 8900, 0),
    ("span", "start", CALL, 7, 8500, 8800, 3), ("launch", "second", A, 1, 9000, 9500, 3),
    ("launch", "orphan", A, 1, 9700, 9800, 0), ("span", "here", MARK, 7, 8100, 8100, 0),
]


def text(lines):
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)


class TraceCase(Case):
    def trace(self, lines, *options):
        self.last = self.gputally("trace", "-o", "run.json", *options, "--", SCRIPT, input=text(lines))
        return json.loads((self.folder / "run.json").read_text())

    def events(self, *run):
        return json.loads(self.gputally("report", *run, "-f", "chrome").stdout)["traceEvents"]


class ManyRanges(TraceCase):
    def test_those_past_the_limit_are_not_outside_any_range(self):
        lines = [line for step in range(200_000) for line in (("push", step), ("pop",))]
        lines += [("submit", "bare"), ("push", "late"), ("submit", "inside"), ("pop",)]
        run = self.stat("--by", "range", "--", SCRIPT, input=text(lines))
        self.assertEqual({each["range"]: each["name"] for each in run["kernels"]},
                         {None: "bare", "(others)": "inside"})
        self.assertIn("too-many-ranges", notices(run))


class Graphs(TraceCase):
    def test_a_long_run_reads_the_same_from_its_digest(self):
        self.gputally("stat", "-o", "long.gtally", "--", SCRIPT,
                      input=text([("graphs", 4000, 3), ("nap", 600), ("graphs", 4000, 3)]))
        digested = self.json("report", "long.gtally")
        graph = next(kernel for kernel in digested["kernels"] if kernel["kind"] == "graph")
        self.assertEqual((graph["launches"], graph["time_ns"]["sum"]), (8000, 80 * 3 * sum(range(1000, 1100))))
        database = sqlite3.connect(self.folder / "long.gtally")
        self.assertEqual(database.execute("SELECT count(*) FROM digest").fetchone(), (200,))
        database.execute("DROP TABLE digest")
        database.close()
        self.assertEqual(self.json("report", "long.gtally"), digested)


def random_timeline(rng):
    lines, work, calls = [], [], []
    for thread in (1, 2):
        now = 1
        for _ in range(60):
            start = now + rng.randrange(30)
            now = start + rng.randrange(1, 20)
            kind, number = rng.choice((CALL, CALL, WAIT)), len(calls) + 1
            calls.append((kind, thread, start, now))
            lines.append(("span", "call", kind, thread, start, now, number))
            if kind == CALL and rng.random() < 0.6:
                begin = start + rng.randrange(1, 60)
                if all(begin != other[1] for other in work):
                    work.append((rng.choice((A, B)), begin, begin + rng.randrange(1, 40), calls[-1]))
                    lines.append(("launch", "k", work[-1][0], rng.randrange(2), *work[-1][1:3], number))
    rng.shuffle(lines)
    return lines, work, calls


def by_the_nanosecond(work, calls):
    """Busy time and the causes of idle time, for one device's work."""
    tally = Counter()
    for now in range(min(each[1] for each in work), max(each[2] for each in work)):
        if any(begin <= now < end for _, begin, end, _ in work):
            tally["busy"] += 1
            continue
        _, thread, called, returned = min((each for each in work if each[1] > now), key=lambda each: each[1])[3]
        doing = [kind for kind, owner, start, end in calls if owner == thread and start <= now < end]
        tally["queued" if now >= returned else "launch" if now >= called else
              "host" if not doing else "waits" if doing[0] == WAIT else "calls"] += 1
    return tally


class Summary(TraceCase):
    def test_gaps_and_their_causes(self):
        run = self.trace(KNOWN)
        trace = run["trace"]
        device, (gap, last) = trace["devices"][0], trace["gaps"]
        self.assertEqual((device["busy_ns"], device["idle_ns"], device["gaps"]), (2100, 6700, 2))
        self.assertEqual(gap["causes_ns"], {"waits": 100, "calls": 1000, "host": 4900, "launch": 300,
                                            "queued": 200, "unknown": 0})
        self.assertEqual([gap[key] for key in ("start_ns", "duration_ns", "cause", "range", "call", "next")],
                         [2450, 6500, "host", "load", "allocate", "second"])
        self.assertEqual((last["cause"], last["range"]), ("unknown", None))
        self.assertEqual((trace["launches"], trace["linked_launches"]), (3, 2))
        self.assertIn({"name": "start", "calls": 2, "time_ns": 400, "max_ns": 300}, trace["calls"])
        self.assertEqual([(each["name"], each["bytes"]) for each in trace["copies"]], [("upload", 4096)])
        self.assertEqual(run["kernels"][0]["metrics"], {})
        table = " ".join(self.gputally("report").stdout.split())
        self.assertIn("busy for 2.10 us (23.9%) and idle for 6.70 us in 2 gaps", table)
        self.assertIn("outside the GPU's API for 4.90 us, in range 'load'; then came second", table)

    def test_causes_agree_with_a_count_by_the_nanosecond(self):
        for seed in range(6):
            lines, work, calls = random_timeline(random.Random(seed))
            run = self.trace(lines)
            keys = {device["index"]: device["key"] for device in run["devices"]}
            self.assertEqual(len(run["trace"]["devices"]), 2)
            for device in run["trace"]["devices"]:
                expected = by_the_nanosecond([each for each in work if each[0] == keys[device["device"]]], calls)
                self.assertEqual(+Counter(busy=device["busy_ns"], **device["causes_ns"]), expected, seed)

    def test_filters_are_owned_up_to(self):
        trace = self.trace(KNOWN, "-k", "second|orphan")["trace"]
        self.assertEqual((trace["filtered"], trace["devices"][0]["busy_ns"]), (True, 600))
        self.assertIn("count as idle time", self.gputally("report").stdout)

    def test_stat_records_no_spans(self):
        self.assertNotIn("trace", self.stat("--", SCRIPT, input=text(KNOWN)))
        self.assertEqual({event["cat"] for event in self.events() if event["ph"] == "X"}, {"kernel"})

    def test_merged_runs_keep_their_timelines(self):
        self.trace([("launch", "other", B, 1, 5, 6, 0)])
        self.trace(KNOWN)
        merged, alone = self.json("report", "last~1", "last")["trace"], self.json("report")["trace"]
        self.assertEqual((merged["launches"], merged["linked_launches"]), (4, 2))
        self.assertEqual(merged["calls"], alone["calls"])
        self.assertEqual(merged["devices"][1]["causes_ns"], alone["devices"][0]["causes_ns"])

    def test_wrong_options(self):
        for options, said in ((["--cpu-interval", "1us"], "cpu-interval"), (["--range", ""], "name of a range"),
                              (["-e", "wavs"], "waves")):
            self.assertIn(said, self.gputally("trace", *options, "--", "true", status=125).stderr)
        self.assertIn("gputally trace -- ./app", self.gputally("trace", status=125).stderr)

    def test_a_damaged_timeline_is_refused(self):
        self.gputally("trace", "-o", "good.gtally", "--", SCRIPT, input=text(KNOWN))
        for harm in ("UPDATE trace_spans SET name = 99", "UPDATE trace_spans SET process = -5",
                     "UPDATE trace_spans SET source = 9 WHERE kind = 2", "UPDATE trace_spans SET kind = 6",
                     "UPDATE trace_spans SET duration_ns = 9e18", "DELETE FROM trace_names WHERE id = 0",
                     "INSERT INTO trace_frames VALUES (0, 0, 0, 0)",
                     "INSERT INTO trace_stacks VALUES (1, 1, 1, 1, 5, 0)"):
            database = sqlite3.connect(shutil.copy(self.folder / "good.gtally", self.folder / "bad.gtally"))
            database.executescript(harm)
            database.close()
            for form in ("table", "chrome"):
                self.assertIn("damaged", self.gputally("report", "bad.gtally", "-f", form, status=2).stderr)


class Formats(TraceCase):
    def test_chrome_links_work_to_its_call(self):
        self.trace(KNOWN)
        events = self.events()
        slices = {(each["pid"], each["tid"], each["ts"]): each["name"] for each in events if each["ph"] == "X"}
        ends = {phase: {each["id"]: slices[each["pid"], each["tid"], each["ts"]] for each in events
                        if each["ph"] == phase} for phase in "sf"}
        self.assertEqual([(ends["s"][flow], work) for flow, work in ends["f"].items()],
                         [("start", "first"), ("move", "upload"), ("start", "second")])
        second = next(each for each in events if each.get("name") == "second")
        self.assertEqual((second["ts"], second["dur"]), (8.95, 0.5))

    def test_slices_of_one_track_nest(self):
        self.trace(random_timeline(random.Random(1))[0] + [("span", "astride", RANGE, 1, 10, 500, 0),
                                                           ("span", "astride", RANGE, 1, 400, 900, 0)])
        open_ends = {}
        for each in (event for event in self.events() if event["ph"] == "X"):
            start, end = round(each["ts"] * 1000), round((each["ts"] + each["dur"]) * 1000)
            ends = [other for other in open_ends.get(each["tid"], []) if other > start]
            self.assertTrue(not ends or (end <= ends[-1] and each["cat"] != "kernel"), each)
            open_ends[each["tid"]] = ends + [end]

    @unittest.skipUnless(shutil.which("protoc"), "no protoc")
    def test_perfetto_decodes(self):
        hostile = ("span", 'a"\\\x1b\udcff', RANGE, 9, 1, 2, 0)
        said = self.gputally("trace", "-o", "t.pftrace", "--", SCRIPT, input=text([*KNOWN, hostile])).stderr
        self.assertIn("busy for 2.10 us", said)
        self.assertNotIn("\x1b", said)
        done = subprocess.run(["protoc", "--decode=pf.Trace", "-I", SOURCE / "src/formats/out/viewer", "perfetto.proto"],
                              input=(self.folder / "t.pftrace").read_bytes(), capture_output=True, check=True)
        lines = Counter(line.strip() for line in done.stdout.decode().splitlines())
        self.assertEqual(done.stderr, b"")
        self.assertEqual([lines[f"type: {kind}"] for kind in ("BEGIN", "END", "INSTANT")], [14, 14, 1])
        self.assertEqual([count for line, count in lines.items() if line.startswith("flow_ids")], [2, 2, 2])
        self.gputally("report", "-o", "again.pftrace")
        self.assertEqual((self.folder / "again.pftrace").read_bytes(), (self.folder / "t.pftrace").read_bytes())

    def test_counter_tracks_show_what_was_not_sampled(self):
        self.gputally("trace", "-o", "run.gtally", "--", SCRIPT, input=text(KNOWN))
        database = sqlite3.connect(self.folder / "run.gtally")
        database.executescript((SOURCE / "src/run/schema/samples.sql").read_text() + """
            INSERT INTO lists VALUES ('metrics', 0, 'HITS');
            INSERT INTO counters (id, source, name, unit, ratio) VALUES (0, 0, 'HITS', 'count', 0);
            INSERT INTO samples VALUES (0, 0, 40, 9), (0, 1050, 2050, 1), (0, 2050, 3050, 2), (0, 8050, 9050, 3)""")
        database.close()
        events = self.events("run.gtally")
        self.assertEqual([(each["name"], each["ts"], each["args"]["count/s"]) for each in events if each["ph"] == "C"],
                         [("HITS", 1, 1e6), ("HITS", 2, 2e6), ("HITS", 8, 3e6)])
        self.assertEqual([(each["ts"], each["dur"]) for each in events if each.get("cat") == "unsampled"], [(3, 5)])

    def test_a_run_from_before_tracing_has_its_launches(self):
        events = self.events(SOURCE / "tests/fixtures/h100-training.gtally")
        self.assertGreater(sum(event["ph"] == "X" for event in events), 100)


NESTED = [("submit", "k"), ("push", "step 1"), ("submit", "k"), ("push", "forward"), ("submit", "k"),
          ("submit", "k"), ("pop",), ("pop",), ("push", "step 2"), ("push", "forward"), ("submit", "k"),
          ("pop",), ("pop",), ("pop",), ("push", "a[0]"), ("submit", "k"), ("pop",), ("submit", "k")]


class Ranges(TraceCase):
    def launches(self, lines, *options):
        self.run_ = self.stat("--by", "range", *options, "--", SCRIPT, input=text(lines))
        return {row["range"]: row["launches"] for row in self.run_["kernels"]}

    def test_by_range(self):
        self.assertEqual(self.launches(NESTED),
                         {None: 2, "step 1": 1, "step 1/forward": 2, "step 2/forward": 1, "a[0]": 1})

    def test_filter(self):
        for options, expected in ((["step 1"], {"step 1": 1, "step 1/forward": 2}),
                                  (["forward"], {"step 1/forward": 2, "step 2/forward": 1}),
                                  (["step 2/forward"], {"step 2/forward": 1}), (["a[0]"], {"a[0]": 1}),
                                  (["step*", "--skip", 3], {"step 2/forward": 1}), (["step"], {})):
            self.assertEqual(self.launches(NESTED, "--range", *options), expected)
        self.assertIn("--range", notices(self.run_)["filter-matched-nothing"])

    def test_a_report_can_filter_as_the_run_could_have(self):
        self.launches(NESTED)
        for options, expected in ((["step 1"], {"step 1": 1, "step 1/forward": 2}),
                                  (["forward"], {"step 1/forward": 2, "step 2/forward": 1}), (["a[0]"], {"a[0]": 1}),
                                  (["step*", "--skip", 3], {"step 2/forward": 1})):
            run = self.json("report", "--by", "range", "--range", *options)
            self.assertEqual({row["range"]: row["launches"] for row in run["kernels"]}, expected)
        self.assertIn("no range 'step'", self.gputally("report", "--range", "step", status=2).stderr)

    def test_totals_for_one_occurrence(self):
        layer = [("push", "layer"), ("submit", "k"), ("submit", "k"), ("pop",)]
        self.launches([("submit", "k")] + [("push", "step"), *layer * 3, ("pop",)] * 5)
        self.assertEqual({row["range"]: row["occurrences"] for row in self.run_["kernels"]}, {None: None, "step/layer": 15})
        self.launches([("push", "step"), *layer, ("pop",)] * 2)
        for runs, options, expected in ((["1"], [], 5), (["1", "2"], [], 7), (["1"], ["--skip", 1], None)):
            run = self.json("report", *runs, "--by", "line", "--range", "step", *options)
            self.assertEqual([row["occurrences"] for row in run["kernels"]], [expected])
        table = self.gputally("report", 1, "--by", "range", "-e", "time_ns", "--per-occurrence").stdout
        self.assertRegex(table, r"% +15 +30 .* step/layer")

    def test_the_serial_numbers_of_emit_nvtx_make_no_new_ranges(self):
        names = ["aten::mm, seq = 7, op_id = 12", "aten::mm, op_id = 13",
                 "aten::mm, seq = 9, op_id = 14, sizes = [[4, 4]], input_op_ids = [(3,0)]"]
        lines = [line for name in names for line in (("push", name), ("submit", "k"), ("pop",))]
        self.assertEqual(self.launches(lines), {"aten::mm": 2, "aten::mm, sizes = [[4, 4]]": 1})

    def test_threads_and_domains(self):
        lines = [("push", "backward"), ("thread", "k", "loader"), ("thread", "k", "pt_autograd_0"),
                 ("push", "lib", "domain"), ("pop",), ("submit", "k"), ("pop", "domain"),
                 ("start", "one"), ("start", "two"), ("thread", "k", "loader"), ("end", 1), ("submit", "k")]
        self.assertEqual(self.launches(lines), {None: 1, "backward": 1, "lib": 1, "one/two": 1, "two": 1})

    def test_ranges_past_the_deepest_still_match_their_ends(self):
        lines = [("push", "r")] * 100 + [("submit", "k")] + [("pop",)] * 99 + [("submit", "k")]
        self.assertEqual(self.launches(lines), {"/".join("r" * 64): 1, "r": 1})

    @unittest.skipUnless(has_backend("nvidia"), "no CUDA headers")
    def test_nvtx(self):
        self.gputally("trace", "--", WORKLOADS / "nvtx_ranges")
        trace = self.json("report")["trace"]
        self.assertEqual({each["name"]: each["ranges"] for each in trace["ranges"]}, dict.fromkeys(
            ["task", "outer", "größe €𝄞", "lib:kept", "mark", "child", "left open"], 1))
        self.assertIn("no-gpu-api", notices(self.stat("--", WORKLOADS / "nvtx_ranges")))


class CountedRanges(rocm.Case):
    def test_each_range_has_launches_counted(self):
        self.install("gfx90a")
        run = self.profile("--by range -e waves --per-kernel 2", "times=5 push=a run=k pop push=b run=k pop")
        self.assertEqual({row["range"]: (row["launches"], row["metrics"]["waves"]["counted"])
                          for row in run["kernels"]}, {"a": (5, 2), "b": (5, 2)})


class Stacks(TraceCase):
    LINES = [("submit", "a"), ("compute", 400), ("submit", "b"), ("nap", 300), ("submit", "c"),
             ("await", 300), ("submit", "d")]

    def sample(self, *wrapper, lines=LINES, interval="2ms"):
        # LeakSanitizer needs ptrace for itself at the program's exit.
        command = [*wrapper, GPUTALLY, "trace", "--cpu-interval", interval, "-f", "json", "-o", "-", "--",
                   "env", "ASAN_OPTIONS=detect_leaks=0", SCRIPT]
        done = subprocess.run(command, input=text(lines), text=True, env=self.environment,
                              capture_output=True, timeout=240)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def check_gaps(self, run):
        if "cpu-refused" in notices(run):
            self.skipTest("ptrace is refused here")
        gaps = {gap["next"]: gap for gap in run["trace"]["gaps"]}
        self.assertEqual(gaps["b"]["stack"][:2], ["compute", "main"])
        self.assertIn("nap", gaps["c"]["stack"])
        self.assertIn("epoll_wait", gaps["d"]["stack"][0])
        self.assertGreater(gaps["c"]["asleep_samples"], gaps["c"]["samples"] / 2)
        self.assertIn(("compute", "timeline_script", False),
                      [(each["name"], each["module"], each["asleep"]) for each in run["trace"]["functions"]])
        self.assertTrue(any(each["asleep"] and each["idle_ns"] for each in run["trace"]["functions"]))
        phases = Counter(event["ph"] for event in self.events())
        self.assertEqual(phases["B"], phases["E"])
        self.assertIn("compute < main", self.gputally("report").stdout)

    def test_with_perf_events(self):
        run = self.sample()
        if run["run"]["settings"]["cpu"] != "perf_event":
            self.skipTest("perf events are refused here")
        self.check_gaps(run)

    def test_without_perf_events(self):
        run = self.sample(WORKLOADS / "without_call", "perf")
        self.assertIn("perf_event_paranoid", notices(run)["cpu-fallback"])
        self.check_gaps(run)

    def test_the_program_is_not_interrupted(self):
        run = self.sample(WORKLOADS / "without_call", "perf", interval="0.1ms",
                          lines=[("nap", 0), ("await", 1)] * 500 + [("submit", "last")])
        self.assertEqual(run["trace"]["launches"], 1)

    def test_with_neither(self):
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        run = self.sample(WORKLOADS / "without_call", "both")
        self.assertIn("cpu-refused", notices(run))
        self.assertEqual(run["trace"]["linked_launches"], 4)

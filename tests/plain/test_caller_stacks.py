"""Whose launch it is. `scripts/pythons` fetches the interpreters, and without them those tests are skipped."""

import collections
import csv
import json
import os
import re
import shutil
import subprocess
import unittest

from browser import CHROMIUM, evaluate
from harness import BUILD, SOURCE, Case, notices

PROGRAMS = SOURCE / "tests" / "callers"


def python(name):
    path = BUILD / "pythons" / name / "bin" / "python"
    if not path.exists():
        raise unittest.SkipTest(f"no {path}")
    return path


def line_of(name, mark):
    lines = (PROGRAMS / name).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if re.search(rf"(#|/\*) {mark}( \*/)?$", line))


def launches_by(run, *fields):
    found = collections.Counter()
    for row in run["kernels"]:
        key = tuple(row["caller"][field] for field in fields)
        assert key not in found, key
        found[key] = row["launches"]
    return found


class Callers(Case):
    def compile(self, *arguments):
        subprocess.run(["cc", "-O2", *arguments, PROGRAMS / "launcher.c", "-lOpenCL", "-ldl", "-lpthread"],
                       cwd=self.folder, check=True)

    def test_c_has_functions_and_lines_through_inlining(self):
        for options in ([], ["-no-pie", "-fno-omit-frame-pointer"]):
            self.compile("-g", "-o", "app", *options, PROGRAMS / "main.c")
            run = self.stat("--by", "stack", "--", "./app")
            stacks = {tuple((frame["function"].split(".")[0], frame["line"]) for frame in row["caller"]["stack"]
                            if frame["line"]): row["launches"] for row in run["kernels"]}
            inner = (("enqueue", line_of("launcher.c", "launches")), ("launch", line_of("launcher.c", "inlines")))
            work = ("work", line_of("main.c", "works"))
            self.assertEqual(stacks, {(*inner, work, ("main", line_of("main.c", "thrice"))): 3,
                                      (*inner, ("main", line_of("main.c", "once"))): 1, (*inner, work): 1})
        self.assertEqual(launches_by(self.json("report"), "file", "line"),
                         {(str(PROGRAMS / "launcher.c"), inner[0][1]): 5})
        self.assertRegex(self.gputally("report").stdout, rf"launcher.c:{inner[0][1]} .* product\n")

        folded = [line.rsplit(" ", 1) for line in self.gputally("report", "-f", "folded").stdout.splitlines()]
        self.assertEqual(sum(int(weight) for _, weight in folded), sum(row["time_ns"]["sum"] for row in run["kernels"]))
        self.assertIn(f"main.c:{line_of('main.c', 'once')} main;launcher.c:{inner[1][1]} launch;"
                      f"launcher.c:{inner[0][1]} enqueue;product", dict(folded))
        merged = self.json("report", "last", "last~1", "--by", "line")
        self.assertEqual(launches_by(merged, "function"), {("enqueue",): 10})

    @unittest.skipUnless(shutil.which("nvcc"), "no nvcc")
    def test_the_stubs_of_nvcc_are_not_callers(self):
        for level in ("-O0", "-O2"):
            subprocess.run(["nvcc", "-g", level, "-c", PROGRAMS / "stubs.cu"], cwd=self.folder, check=True)
            self.compile("-o", "app", "stubs.o", PROGRAMS / "runtime.c", "-lstdc++")
            run = self.stat("--by", "line", "--", "./app")
            self.assertEqual(launches_by(run, "file", "line"),
                             {(str(PROGRAMS / "stubs.cu"), line_of("stubs.cu", mark)): 1
                              for mark in ("fills", "is plain")})

    def test_without_debug_information_there_is_the_function_and_it_can_be_turned_off(self):
        self.compile("-o", "app", PROGRAMS / "main.c")
        self.assertEqual(launches_by(self.stat("--", "./app"), "function", "line"), {("launch", None): 5})
        run = self.stat("--", "./app", env={"GPUTALLY_NO_CALLERS": "1"})
        self.assertEqual(launches_by(run, "function", "file"), {(None, None): 5})

    def test_totals_by_caller_add_up_to_the_kernels(self):
        self.compile("-g", "-o", "app", PROGRAMS / "main.c")
        run = self.stat("--by", "stack,kernel", "-e", "work_items", "--", "./app")
        self.assertEqual(sorted(row["metrics"]["work_items"]["total"] for row in run["kernels"]), [1, 1, 3])
        self.assertEqual(sorted(line[-1] for line in self.gputally("report", "-f", "folded").stdout.splitlines()),
                         ["1", "1", "3"])
        later = self.json("report", "--by", "stack", "--skip", 2)
        self.assertEqual([row["launches"] for row in later["kernels"]], [1, 1, 1])
        self.assertIn("launch goes with no other", self.gputally("report", "--by", "launch,line", status=2).stderr)

    @unittest.skipUnless(CHROMIUM, "no Chromium")
    def test_the_flame_graph_and_the_timeline(self):
        self.compile("-g", "-o", "app", PROGRAMS / "main.c")
        self.gputally("stat", "-e", "work_items", "-o", "run.html", "--", "./app")
        seen = evaluate(self.folder / "run.html", """
            const widths = () => Object.fromEntries(all(".flames button")
                .map(bar => [bar.textContent, Math.round(parseFloat(bar.style.width))]));
            one("#flames select").value = "work_items";
            one("#flames select").dispatchEvent(new Event("change"));
            const whole = widths();
            all(".flames button")[1].click();
            return [whole, widths()];""")
        thrice, once = (f"main.c:{line_of('main.c', mark)} main" for mark in ("thrice", "once"))
        self.assertEqual([seen[0][thrice], seen[0][once], seen[1][thrice], once in seen[1]], [60, 20, 100, False])
        events = json.loads(self.gputally("report", "-f", "chrome").stdout)["traceEvents"]
        self.assertEqual([event["args"]["caller"] for event in events if event.get("name") == "product"],
                         [f"launcher.c:{line_of('launcher.c', 'launches')} enqueue"] * 5)

    def check_python(self, version):
        run = self.stat("--by", "line", "--", python(version), "-W", "ignore", PROGRAMS / "lines.py")
        self.assertEqual(launches_by(run, "file", "line", "function"),
                         {tuple(place): count for *place, count in json.loads(self.last.stdout)})
        self.assertNotIn("python-unknown", notices(run))
        for form in ("table", "folded"):
            text = self.gputally("report", "--by", "line", "-f", form).stdout
            self.assertNotIn("\x1b", text)
            self.assertIn("待つ", text)
        self.assertIn('<a,"b', text)
        rows = csv.DictReader(self.gputally("report", "--by", "line", "-f", "csv").stdout.splitlines())
        self.assertIn("待つ", {row["function"] for row in rows})

    def test_python_3_10(self):
        self.check_python("3.10")

    def test_python_3_11(self):
        self.check_python("3.11")

    def test_python_3_12(self):
        self.check_python("3.12")

    def test_python_3_13(self):
        self.check_python("3.13")

    def test_python_3_14(self):
        self.check_python("3.14")

    def test_modules_have_their_names_in_every_python_and_daemon_threads_may_outlast_it(self):
        self.compile("-shared", "-fPIC", "-o", "launcher.so")
        package = self.folder / "torch" / "nn" / "modules"
        package.mkdir(parents=True)
        (package / "module.py").write_text(
            "class Module:\n"
            "    def __init__(self, forward=None, **parts):\n"
            "        self.forward = forward\n"
            "        self._modules = parts\n"
            "        self.__dict__.get('_modules')\n"
            "    def _wrapped_call_impl(self):\n"
            "        self.forward()\n"
            "    __call__ = _wrapped_call_impl\n")
        (self.folder / "app.py").write_text(
            "import ctypes, threading\n"
            "from torch.nn.modules.module import Module\n"
            "launch = ctypes.CDLL('./launcher.so').launch\n"
            "parts = {str(i): Module(launch) for i in range(300)}\n"
            "Module(lambda: (parts['7'](), parts['299'](), Module(launch)()), layers=Module(**parts))()\n"
            "def forever():\n"
            "    while True:\n"
            "        launch()\n"
            "        began.set()\n"
            "began = threading.Event()\n"
            "threading.Thread(target=forever, daemon=True).start()\n"
            "began.wait()\n")
        for version in ("3.10", "3.11", "3.12", "3.13", "3.14"):
            run = self.stat("--by", "module", "--", python(version), "app.py")
            self.assertEqual(set(launches_by(run, "module")), {("layers.7",), ("layers.299",), ("(Module)",), (None,)},
                             version)

    def train(self, release, *arguments):
        self.compile("-shared", "-fPIC", "-o", "launcher.so")
        return self.stat("--by", "module,op,line", "--", "env", f"LD_PRELOAD={self.folder}/launcher.so",
                         python(release), PROGRAMS / "train.py", *arguments,
                         env={"OMP_NUM_THREADS": "1", "PYTHONPATH": os.devnull})

    def test_pytorch_has_operators_modules_and_phases(self):
        found = launches_by(self.train("torch"), "module", "phase", "op", "line")
        for layer in range(3):
            for part, op in (("up", "aten::addmm"), ("down", "aten::mm")):
                module, line = f"layers.{layer}.mlp.{part}", line_of("train.py", part)
                self.assertEqual(found[module, "forward", op, line], 4, found)
                self.assertEqual(found[module, "backward", "aten::mm", line], 8, found)
        self.assertEqual(found[None, "backward", "aten::mm", line_of("train.py", "watched")], 4, found)
        self.assertEqual(launches_by(self.json("report", "--by", "op"), "op"),
                         {("aten::mm",): 84, ("aten::addmm",): 20, ("aten::addmm_",): 4})
        self.assertEqual(launches_by(self.json("report", "--by", "phase"), "phase"),
                         {("forward",): 32, ("backward",): 68, ("optimizer",): 4, (None,): 4})

        table = self.gputally("report", "--by", "module", "-e", "work_items").stdout
        backward = table[table.index("Net  backward"):]
        for launches, module in ((48, "layers.*"), (48, "layers.*.mlp"), (24, "layers.*.mlp.up"), (8, "head.2")):
            self.assertRegex(backward, rf"% +{launches} .* {launches} +{re.escape(module)}\n")
        self.assertIn("108 launches", table)

    def test_a_checkpointed_layer_keeps_its_name_and_a_view_gets_the_module_around_it(self):
        found = launches_by(self.train("torch-2.10", "checkpoint", "views"), "module", "phase", "op")
        self.assertEqual(found["layers.1.mlp", "backward", "aten::addmm_"], 4, found)
        self.assertEqual(found["layers.1.mlp.up", "backward", "aten::addmm"], 4, found)
        self.assertEqual(found["layers.1.mlp.up", "backward", "aten::mm"], 8, found)

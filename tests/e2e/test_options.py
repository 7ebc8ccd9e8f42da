"""An option's value means what it says, and a recipe holds every option that changes the counting."""

import re
import shlex

import rocm
from harness import WORKLOADS, Case

COUNTING = {"metrics": "waves", "per-kernel": "3", "passes": "rerun", "ranks": "0", "mode": "exact",
            "interval": "5ms", "clocks": "leave", "never-count": "a|b", "define": "twice=2*waves",
            "passes-for": "fewest", "overhead": "0.5"}


class Limits(Case):
    def test_top_gives_that_many_rows_of_every_table(self):
        lines = "".join(f"span\tcall{i}\t0\t7\t{i}00\t{i}50\t0\nsubmit\tkernel{i}\n" for i in range(1, 31))
        self.gputally("trace", "--", WORKLOADS / "timeline_script", input=lines)
        for options, kernels, calls in ([], 20, 8), *((["--top", n], n, n) for n in (0, 8, 19, 20, 21)):
            table = self.gputally("report", *options, "--advice", 0).stdout
            found = [len(re.findall(rf"^ *\d.*  ({name})$", table, re.M))
                     for name in (r"kernel\d+", r"call\d+|submit")]
            self.assertEqual(found, [kernels, calls], options)

    def test_log_gives_that_many_entries(self):
        for _ in range(3):
            self.gputally("note", "a note")
        self.assertEqual([len(self.json("log", "-n", n)["entries"]) for n in (0, 2, "all")], [0, 2, 3])


class Recipes(rocm.Case):
    def recipe(self, *options):
        run = self.stat("--sysfs", self.machine.sysfs, *options, "--", "true")
        return run["run"]["settings"]["recipe"]

    def test_each_counting_option_is_in_the_recipe(self):
        self.install()
        section = self.gputally("stat", "--help").stdout.split("What to count:")[1].split("\n\n")[0]
        # What a counter file holds stands in the recipe as -e.
        self.assertEqual(set(re.findall(r"^  (?:-\w,|   ) --([\w-]+)", section, re.M)), {*COUNTING, "input"})
        recipes = {name: self.recipe(f"--{name}", value) for name, value in COUNTING.items()}
        self.assertEqual(len({self.recipe(), *recipes.values()}), len(COUNTING) + 1)

    def test_stat_and_bisect_take_a_recipe_as_it_is(self):
        self.install()
        for left_out in ("interval",), ("mode", "passes"):
            recipe = self.recipe(*(f"--{name}={value}" for name, value in COUNTING.items() if name not in left_out))
            self.assertEqual(self.recipe(*shlex.split(recipe)), recipe)
            self.gputally("doctor", "--bisect", "--sysfs", self.machine.sysfs, *shlex.split(recipe), "--", "true")

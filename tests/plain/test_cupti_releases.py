"""Lists and plans from other releases of CUPTI than the build's, which `make test` fetches."""

import re
import subprocess
import unittest

from harness import BUILD, SOURCE, Case, has_backend

RELEASES = BUILD / "cupti"
BLOCK_END = r"CUPTI_PROFILER_STRUCT_SIZE\s*\(\s*(\w+),[\s\\]*(\w+)\s*\)"


def needs(release):
    return unittest.skipUnless(has_backend("nvidia") and (RELEASES / release / "lib" / "libcupti.so").exists(),
                               f"no CUPTI {release}; `make test` fetches it where there is micromamba")


def last_fields(release):
    headers = (RELEASES / release).glob("targets/*/include/cupti*.h")
    return dict(re.findall(BLOCK_END, "".join(header.read_text() for header in headers)))


class Checks:
    chips = ["ga100"]

    def setUp(self):
        super().setUp()
        self.environment["GPUTALLY_CUPTI"] = str(RELEASES / self.release / "lib" / "libcupti.so")
        self.environment["GT_TEST_CHIPS"] = " ".join(self.chips)

    def counters(self, *options):
        plan = self.json("plan", *options)
        self.assertFalse(plan["unsupported"], options)
        return [sorted(each["counters"]) for each in plan["passes"]]

    def test_the_default_group_takes_one_pass(self):
        for chip in self.chips:
            passes = self.counters("--arch", chip)
            self.assertEqual(len(passes), 1, chip)
            self.assertEqual(sum(name.startswith("dram__bytes") for name in passes[0]), 2, chip)

    def test_an_h100_has_every_group_and_bare_names(self):
        self.assertIn("sm__warps_launched.sum", sum(self.counters("--arch", "h100", "-e", "full,bottlenecks"), []))
        self.assertEqual(self.counters("--arch", "h100", "-e", "dram__bytes_read"), [["dram__bytes_read"]])

    def test_the_list_has_units_and_descriptions(self):
        self.assertRegex(self.gputally("list", "--arch", "h100", "pcie__read_bytes").stdout,
                         r"pcie__read_bytes .* bytes +# of ")

    def test_counters_of_the_whole_device_plan_beside_others(self):
        passes = self.counters("--arch", "h100", "-e", "pcie__read_bytes.sum,waves")
        self.assertEqual(sorted(sum(passes, [])), ["pcie__read_bytes.sum", "sm__warps_launched.sum"])

    def test_sampling_plans(self):
        done = subprocess.run([BUILD / "unit" / "unit-nvidia_sampling"], env=self.environment, capture_output=True,
                              text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @needs("12.6")
    def test_blocks_that_have_grown_are_sent_as_the_oldest_release_has_them(self):
        sources = "".join(path.read_text() for path in (SOURCE / "src" / "backends" / "nvidia").rglob("*.[ch]"))
        used = set(re.findall(r"GT_(?:SIZED|PARAMS)\(\s*(CUpti\w+)", sources))
        sent, oldest = last_fields(self.release) | dict(re.findall(BLOCK_END, sources)), last_fields("12.6")
        self.assertGreater(len(used), 30)
        self.assertEqual({name: sent[name] for name in used & set(oldest)},
                         {name: oldest[name] for name in used & set(oldest)})


@needs("12.6")
class Cupti126(Checks, Case):
    release = "12.6"


@needs("12.8")
class Cupti128(Checks, Case):
    release, chips = "12.8", ["gb202"]


@needs("12.9")
class Cupti129(Checks, Case):
    release, chips = "12.9", ["gb100"]

    def test_volta_is_only_timed(self):
        self.assertIn("Turing", self.gputally("plan", "--arch", "v100", status=2).stderr)


@needs("13")
class Newest(Checks, Case):
    release, chips = "13", ["gb202"]

    def test_thor_has_flops(self):
        self.assertTrue(self.counters("--arch", "gb10b", "-e", "flops"))

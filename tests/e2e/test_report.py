"""`report` and `log`, on a recording of a training loop on an H100 and on fresh runs."""

import csv
import io
import shutil
import sqlite3

from harness import OPENCL, SOURCE, Case, row

TRAINING = SOURCE / "tests" / "fixtures" / "h100-training.gtally"


class Reports(Case):
    def altered(self, statement, *values):
        path = shutil.copyfile(TRAINING, self.folder / "altered.gtally")
        with sqlite3.connect(path) as database:
            database.execute(statement, values)
        database.close()
        return path

    def test_default_table_answers_in_100_columns(self):
        lines = self.gputally("report", TRAINING).stdout.splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertRegex(lines[3], "time +launches +counted +mean +L1 hit +L2 hit +DRAM rd +DRAM wr")
        self.assertIn("gemm", lines[4])
        self.assertTrue(any("--top all" in line for line in lines))

    def test_metrics_that_do_not_fit_are_listed(self):
        text = self.gputally("report", TRAINING, "-e", "full", "--top", 1).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertRegex(text, r"\d+ +waves\n")
        self.assertRegex(text, r"- +flops\n")

    def test_groupings_agree(self):
        totals = set()
        for by in ("shape", "kernel", "launch", "process"):
            rows = self.json("report", TRAINING, "--by", by)["kernels"]
            totals.add((sum(each["launches"] for each in rows), sum(each["time_ns"]["sum"] for each in rows),
                        sum(each["metrics"]["waves"]["counted_sum"] or 0 for each in rows)))
            self.assertEqual(rows[0]["work_items"] is None, by in ("kernel", "process"))
        self.assertEqual(len(totals), 1)

    def test_csv_has_what_json_has(self):
        first = self.json("report", TRAINING)["kernels"][0]
        lines = list(csv.DictReader(io.StringIO(self.gputally("report", TRAINING, "-f", "csv").stdout)))
        self.assertEqual((lines[0]["metric"], int(lines[0]["sum"])), ("time_ns", first["time_ns"]["sum"]))
        for line, (name, value) in zip(lines[1:], first["metrics"].items()):
            self.assertEqual((line["name"], line["metric"], float(line["value"]), line["state"]),
                             (first["name"], name, value["value"], "measured"))

    def test_other_metrics_come_from_the_stored_counters(self):
        metrics = self.json("report", TRAINING, "-e", "l1_hits,l1_requests,l1_hit_rate,flops")[
            "kernels"][0]["metrics"]
        self.assertAlmostEqual(metrics["l1_hit_rate"]["value"],
                               100 * metrics["l1_hits"]["value"] / metrics["l1_requests"]["value"])
        self.assertIn("-e flops", metrics["flops"]["why"])
        self.assertIn("l1_hits", self.gputally("report", TRAINING, "-e", "l1_hit", status=2).stderr)

    def test_a_kernel_name_stays_text(self):
        name = '=cmd|"a,b"\n\033[2J</script>'
        path = self.altered("UPDATE kernels SET symbol = ? || id", name)
        self.assertEqual(self.json("report", path)["kernels"][0]["name"].rstrip("0123456789"), name)
        self.assertNotIn("\033", self.gputally("report", path).stdout)
        text = self.gputally("report", path, "-f", "csv").stdout
        self.assertEqual(next(csv.DictReader(io.StringIO(text)))["name"].rstrip("0123456789"), "'" + name)

    def test_bad_files_are_refused_with_the_cause(self):
        (self.folder / "cut.gtally").write_bytes(TRAINING.read_bytes()[:9000])
        self.assertIn("cut.gtally", self.gputally("report", "cut.gtally", status=2).stderr)
        self.assertIn("No such file", self.gputally("report", "absent.gtally", status=2).stderr)
        for statement, hint in [("PRAGMA user_version = 99", "newer"),
                                ("UPDATE launches SET kernel = 9999", "damaged"),
                                ("UPDATE kernels SET source = 5", "damaged")]:
            self.assertIn(hint, self.gputally("report", self.altered(statement), status=2).stderr)

    def test_a_run_is_not_overwritten_by_its_report(self):
        path = shutil.copyfile(TRAINING, self.folder / "run.gtally")
        self.gputally("report", path, "-o", path, status=2)
        self.assertEqual(path.read_bytes(), TRAINING.read_bytes())

    def test_a_full_disk_is_an_error(self):
        self.assertIn("No space", self.gputally("report", TRAINING, "-o", "/dev/full", status=2).stderr)


class Ledger(Case):
    def test_runs_are_found_by_id_place_and_file(self):
        self.assertEqual(self.json("log"), {"entries": []})
        first = self.stat("--tag", "step=a'b", "--", OPENCL, "vadd=2")
        self.gputally("stat", "-o", "kept.gtally", "--", OPENCL, "scale=3", "_exit=4", status=4)
        self.assertEqual(first["run"]["tags"], {"step": "a'b"})
        self.assertEqual(self.json("report", 1), first)
        self.assertEqual(self.json("report", "last~1"), first)
        self.assertEqual(self.json("report", "kept.gtally"), self.json("report"))
        self.assertEqual(row(self.json("report", "last"), "scale")["launches"], 3)
        self.assertEqual([entry["id"] for entry in self.json("log", "SCALE")["entries"]], [2])
        self.assertIn("gputally log", self.gputally("report", 3, status=2).stderr)

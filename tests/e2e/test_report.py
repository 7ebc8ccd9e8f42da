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
        self.assertRegex(lines[3], "time +launches +counted +mean +L1 hit +L2 hit +DRAM rd +DRAM wr +bandwidth")
        self.assertRegex(lines[4], r"^sm80_xmma_gemm.*nn.*  8192x4/256  grid 32x4/256$")
        self.assertRegex(lines[5], r"^23.2% +100 .* 251 GB/s$")
        self.assertTrue(any("--top all" in line for line in lines))

    def test_the_table_uses_its_width(self):
        for width in 60, 80, 170:
            text = self.gputally("report", TRAINING, "--advice", 0, env={"COLUMNS": str(width)}).stdout
            self.assertLessEqual(max(map(len, text.split("\n\n")[1].splitlines()[:-1])), width)
            self.assertRegex(text, "(?s)bandwidth.*8192x4/256")
        self.assertRegex(text, r"\n23.2% .* 251 GB/s .* 32x4/256 +8192x4/256 +sm80_xmma_gemm")

    def test_names_keep_what_tells_them_apart(self):
        attention = "cudnn_generated_fort_native_sdpa_sm90_flash_%s_wgmma_f16_knob_7_64x128x64_4x1x1_cga1x1x1_kernel0_0"
        fill = "void at::native::vectorized_elementwise_kernel<%s, at::native::FillFunctor<%s>, std::array<char*, 1ul> >(int)"
        adam = ("void at::native::multi_tensor_apply_kernel<at::native::FusedOptimizerTensorListMetadata<4>, "
                "at::native::FusedAdamMathFunctor<c10::BFloat16, 4, (at::native::ADAM_MODE)1, false>, float const*>(int)")
        names = [attention % "bprop", attention % "fprop", fill % (4, "float"), fill % (8, "c10::BFloat16"), adam,
                 "f(float*)", "f(double*)", "g(a::b)", "g(c::b)"]
        (self.folder / "names").write_text("Index,KernelName,grd,wgr,BeginNs,EndNs\n" + "".join(
            f'{n},"{name}",4096,64,{10**6 * (n + 1)},{10**6 * (n + 1) + 9000 - n}\n' for n, name in enumerate(names)))
        lines = self.gputally("report", "names", env={"COLUMNS": "80"}).stdout.splitlines()[4:13]
        labels = [line.split("4096/64")[1].strip() for line in lines]
        for label, word in zip(labels, ["bprop", "fprop", "float", "BFloat16", "FusedAdam", "float", "double"]):
            self.assertIn(word, label)
        self.assertEqual(len(set(labels)), len(names))

    def test_a_notice_for_several_devices_appears_once(self):
        path = self.altered("INSERT INTO notices VALUES ('info', 'x', 'device 0 is odd'), ('info', 'x', 'device 10 is odd'), "
                            "('info', 'x', 'device 1 is even')")
        self.assertIn("note: device 0 is odd. The same holds for device 10\nnote: device 1 is even\n",
                      self.gputally("report", path).stdout)

    def test_a_roofline_has_a_verdict_and_many_metrics_stay_brief(self):
        full = TRAINING.with_name("h100-training-full.gtally")
        text = " ".join(self.gputally("report", full, "-e", "roofline").stdout.split())
        self.assertIn("46.1T operations a second, at 125 for each byte of DRAM traffic. The FP32 roof is the lower there, "
                      "and it reaches 69.0% of it", text)
        self.assertNotIn("a run with -e", text)
        self.assertLess(len(self.gputally("report", full).stdout.splitlines()), 260)

    def test_both_forms_of_csv_name_their_rows_and_run(self):
        def both(*arguments):
            return (list(csv.DictReader(io.StringIO(self.gputally("report", *arguments, "-f", form).stdout)))
                    for form in ("csv", "wide"))

        self.stat("--tag", "size=1,2", "--tag", "day==x", "--", OPENCL, "vadd=2")
        long, wide = both("-e", "work_items,cycles")
        shared = {key: value for key, value in long[0].items() if key in wide[0]}
        self.assertEqual(shared, {key: wide[0][key] for key in shared})
        self.assertEqual([shared[key] for key in ("row", "run", "tag.size", "tag.day", "work_items")],
                         ["1", "1", "1,2", "'=x", "1024x1x1"])
        self.assertEqual([wide[0][key] for key in ("time_ns", "work_items.value", "cycles", "cycles.state")],
                         [long[0]["value"], "1024", "", "unsupported"])
        kernels = self.json("report", TRAINING)["kernels"]
        long, wide = both(TRAINING)
        self.assertEqual([(int(line["row"]), line["name"], float(line["waves"])) for line in wide],
                         [(n + 1, kernel["name"], kernel["metrics"]["waves"]["value"]) for n, kernel in enumerate(kernels)])
        self.assertEqual([(line["row"], line["value"]) for line in long if line["metric"] == "waves"],
                         [(line["row"], line["waves"]) for line in wide])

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

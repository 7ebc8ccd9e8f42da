"""A ledger and run files of format 1, as they were written. Every later version must open them."""

import shutil

from harness import OPENCL, SOURCE, Case, notices, row


class Format1(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCE / "tests" / "fixtures" / "format-1" / "ledger", self.home)

    def assert_whole(self):
        entries = {entry["id"]: entry for entry in self.json("log")["entries"]}
        self.assertEqual([entries[number]["kind"] for number in range(1, 6)], ["run"] * 4 + ["note"])
        self.assertEqual(entries[5]["text"], "the layer sees every launch")
        first = self.json("report", 1)
        self.assertEqual((first["run"]["tags"], row(first, "vadd")["launches"]), ({"size": "1024"}, 5))
        self.assertIn("clBuildProgram", self.gputally("report", 2).stdout)
        waves = row(self.json("report", 3), "vadd")["metrics"]["waves"]
        self.assertEqual((waves["value"], waves["state"]), (32, "simulated"))
        self.assertEqual(self.json("report", 4)["run"]["ended"], {"how": "signal", "code": 11})

    def test_opens_and_takes_new_runs(self):
        self.assertEqual(self.stat("--", OPENCL, "vadd")["run"]["id"], 6)
        self.assert_whole()

    def test_a_damaged_ledger_is_rebuilt_with_its_notes(self):
        (self.home / "ledger.db").write_bytes(b"not a database" * 500)
        self.assertIn("gputally repair", self.gputally("log", status=2).stderr)
        self.assertIn("gputally repair", notices(self.stat("--", OPENCL, "vadd"))["ledger-unwritable"])
        self.assertIn("Notes restored: 1", self.gputally("repair").stdout)
        self.assert_whole()

    def test_a_newer_ledger_is_left_alone(self):
        path = self.home / "ledger.db"
        content = bytearray(path.read_bytes())
        content[63] = 99  # SQLite's user_version
        path.write_bytes(content)
        for command in ("log", "repair"):
            self.assertIn("newer", self.gputally(command, status=2).stderr)
        self.assertIn("newer", notices(self.stat("--", OPENCL, "vadd"))["ledger-unwritable"])
        self.assertEqual(path.read_bytes(), content)

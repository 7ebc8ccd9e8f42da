"""Readings that cannot be true are suspect, and true ones beside them are not."""

from harness import notices
from importing import CASES, Importing, values

HEADER = ("Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Thread_Id,Grid_Size,Kernel_Id,Kernel_Name,"
          "Workgroup_Size,LDS_Block_Size,Scratch_Size,VGPR_Count,SGPR_Count,Counter_Name,Counter_Value,"
          "Start_Timestamp,End_Timestamp\n")


def rows(launches):
    """A counter file of launches that take 100 us, each given as a dictionary of its readings."""
    return HEADER + "".join(f"{n},{n},1,1,7,7,65536,1,scale,64,0,0,8,16,{name},{value},{n}000000,{n}100000\n"
                            for n, readings in enumerate(launches, 1) for name, value in readings.items())


class Invariants(Importing):
    def case(self, name, *options):
        run = self.json("report", CASES / name, *options)
        return run["kernels"][0], notices(run)

    def launches(self, path, metric, *options):
        run = self.json("report", path, "--by", "launch", "--top", "all", "-e", metric, *options)
        return [(cell["state"], cell.get("raw") if cell["value"] is None else cell["value"])
                for cell in (kernel["metrics"][metric] for kernel in run["kernels"])]

    def test_passes_that_do_not_belong_together(self):
        self.gputally("import", CASES / "cross_pass", "--arch", "gfx942", "-e", "dram_read_bytes", "--strict",
                      status=125)
        run = self.json("report", "1", "--define", "share=100*TCC_EA0_RDREQ_DRAM_sum/TCC_EA0_RDREQ_sum",
                        "-e", "share,dram_read_bytes")
        share, read = (run["kernels"][0]["metrics"][name] for name in ("share", "dram_read_bytes"))
        self.assertEqual((share["state"], round(share["raw"]), read["state"]), ("suspect", 207, "suspect"))
        self.assertRegex(share["why"], "counts a part of it.*different pass")
        self.assertIn("part-above-whole", notices(run))

    def test_a_negative_amount(self):
        path = self.write("f.csv", rows([{"FETCH_SIZE": -12.5, "SQ_WAVES": 1024}]))
        run = self.json("report", path, "--arch", "gfx90a")
        self.assertEqual(values(run["kernels"][0], "FETCH_SIZE", "dram_read_bytes", "waves", field="state"),
                         ["suspect", "suspect", "measured"])

    def test_a_counter_that_cannot_be_zero(self):
        for name, options, suspect, sound in (
                ("wave_cycles_zero.csv", ["--arch", "gfx1200"], ["SQ_WAVE_CYCLES"], {"waves": 32768}),
                ("level_accum_zero.csv", ["--arch", "gfx942"], ["SQ_ACCUM_PREV_HIRES"], {"SQ_LEVEL_WAVES": 9000}),
                ("fetch_size_zero.csv", [], ["FETCH_SIZE", "dram_read_bytes"], {"GL2C_EA_RDREQ_sum": 65538})):
            with self.subTest(name):
                kernel, said = self.case(name, *options)
                self.assertEqual(set(values(kernel, *suspect, field="state")), {"suspect"})
                self.assertEqual(values(kernel, *sound), list(sound.values()))
                self.assertIn("impossible-value", said)

    def test_the_old_fetch_size_of_the_mi350(self):
        kernel, _ = self.case("fetch_size_gfx950.csv", "--arch", "gfx950", "-e", "dram_read_bytes,FETCH_SIZE")
        self.assertEqual(values(kernel, "dram_read_bytes", "FETCH_SIZE"), [8388608, None])

    def test_errors_that_cancel_in_the_mean(self):
        kernel, said = self.case("waves_zero_or_double.csv", "--arch", "gfx1151")
        self.assertEqual(values(kernel, "waves"), [2048])
        table = self.gputally("report", CASES / "waves_zero_or_double.csv", "--arch", "gfx1151").stdout
        self.assertIn(" 2,048* ", table)
        self.assertIn("2 of 4", said["waves-misfit"])
        self.assertEqual(self.launches(CASES / "waves_zero_or_double.csv", "waves", "--arch", "gfx1151"),
                         [("measured", 2048), ("suspect", 0), ("measured", 2048), ("suspect", 4096)])

    def test_one_impossible_launch_stays_out_of_its_row(self):
        kernel, said = self.case("impossible_clock.csv", "--arch", "gfx1100")
        self.assertEqual(values(kernel, "cycles", "GRBM_GUI_ACTIVE"), [200000, 200000])
        self.assertIn("impossible-value", said)
        self.assertEqual(sorted(self.launches(CASES / "impossible_clock.csv", "cycles", "--arch", "gfx1100")),
                         [("measured", 200000)] * 3 + [("suspect", 20000000)])

    def test_a_late_one_is_found_and_spoils_no_other_counter(self):
        cycles = [200000 + n % 7 for n in range(900)] + [90000000, 200000, 90000000]
        path = self.write("f.csv", rows({"GRBM_GUI_ACTIVE": n, "SQ_WAVES": 1024} for n in cycles))
        self.json("import", path, "--arch", "gfx90a")
        kernel = self.json("report", "1")["kernels"][0]
        self.assertAlmostEqual(values(kernel, "cycles")[0], 200003, delta=1)
        self.assertEqual(values(kernel, "cycles", "waves", field="counted"), [901, 903])

    def test_most_launches_condemn_the_rest(self):
        path = self.write("f.csv", rows({"GRBM_GUI_ACTIVE": n} for n in (90000000, 200000, 80000000)))
        self.assertEqual({state for state, _ in self.launches(path, "cycles", "--arch", "gfx90a")}, {"suspect"})

    def test_a_formula_needs_its_chip(self):
        path = self.write("f.csv", rows([{"GRBM_GUI_ACTIVE": 200000, "SQ_WAVES": 1024}]))
        for options, state in ([], "suspect"), (["--arch", "gfx1300"], "suspect"), (["--arch", "gfx90a"], "measured"):
            with self.subTest(options):
                kernel = self.json("report", path, *options)["kernels"][0]
                self.assertEqual(values(kernel, "cycles", "GRBM_GUI_ACTIVE", "waves", field="state"),
                                 [state, "measured", "measured"])

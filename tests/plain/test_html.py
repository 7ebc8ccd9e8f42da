"""The HTML report, in a real browser."""

import csv
import shutil
import sqlite3
import unittest

from browser import CHROMIUM, evaluate
from harness import SOURCE, Case

FIXTURES = SOURCE / "tests" / "fixtures"
NASTY = "</script><img src=x onerror=errors.push('ran')><!-- & @@data@@"


@unittest.skipUnless(CHROMIUM, "no Chromium")
class Page(Case):
    def page(self, *arguments):
        self.gputally("report", *arguments, "-o", "run.html")
        return self.folder / "run.html"

    def test_a_real_run_shows_every_part(self):
        run = self.folder / "run.gtally"
        shutil.copy(FIXTURES / "h100-training-full.gtally", run)
        with sqlite3.connect(run) as database:
            database.execute("INSERT INTO caveats VALUES (0, NULL, 'l2_hit_rate', 'suspect', 'a doubt')")
        kernels = self.json("report", run)["kernels"]
        page = self.page(run)
        self.assertNotRegex(page.read_text(), r"""(src|href)\s*=|url\(|@import""")
        seen = evaluate(page, """
            const seen = {theme: document.documentElement.dataset.theme, rows: all("#kernels tbody tr").length,
                          finding: one(".finding").textContent, memory: texts("#memory text"),
                          roofs: texts("#roofline svg text"), points: all("#roofline .point").length,
                          metrics: texts("#metrics tr"), panels: texts("#detail h3")};
            const canvas = one("canvas"), whole = canvas.toDataURL();
            press(canvas, "+");
            seen.zoomed = canvas.toDataURL() !== whole;
            press(canvas, "0");
            seen.restored = canvas.toDataURL() === whole;
            press(one("#kernels tbody tr"), "ArrowDown");
            seen.second = [chosen.name, document.activeElement.sectionRowIndex];
            one("#theme").click();
            seen.background = getComputedStyle(document.body).backgroundColor;
            all("#kernels tbody tr").forEach(row => row.click());
            seen.faults = all("#roofline, #detail").some(part => /NaN|undefined[^:<"]|Infinity/.test(part.innerHTML));
            return seen;""", "--blink-settings=preferredColorScheme=0")
        self.assertEqual((seen["theme"], seen["background"]), ("dark", "rgb(245, 246, 248)"))
        self.assertEqual(seen["rows"], len(kernels))
        self.assertIn(kernels[0]["advice"]["findings"][0]["because"], seen["finding"])
        self.assertIn(f"{kernels[0]['metrics']['dram_read_bytes']['value'] / 1e6:.3g} MB~ read", seen["memory"])
        self.assertIn("suspect", seen["memory"])
        self.assertRegex("\n".join(seen["metrics"]), r"l2_hit_ratesuspectread [\d.]+%suspectThe share.*a doubt")
        self.assertLessEqual({"DRAM 3.35 TB/s", "FP32 66.9 TFLOP/s"}, set(seen["roofs"]))
        self.assertEqual(seen["points"], sum((kernel["metrics"]["arithmetic_intensity"]["value"] or 0) > 0
                                             for kernel in kernels))
        self.assertIn("Spread over launches", seen["panels"])
        self.assertEqual((seen["zoomed"], seen["restored"], seen["faults"]), (True, True, False))
        self.assertEqual(seen["second"], [kernels[1]["name"], 1])

    def test_five_thousand_kernels_a_hot_slice_and_a_sweep(self):
        with open(self.folder / "many.csv", "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["Index", "KernelName", "gpu-id", "grd", "wgr", *(f"TCC_HIT[{i}]" for i in range(8)),
                             "BeginNs", "EndNs"])
            launches = [(NASTY, 64, 90000), (NASTY, 128, 70000)] + [(f"k{n}", 64, 1000 + n) for n in range(4998)]
            for index, (name, group, ns) in enumerate(launches):
                writer.writerow([index, name, 0, 4096, group, *([1000] * 5), 9000, 1000, 1000,
                                 100000 * (index + 1), 100000 * (index + 1) + ns])
        seen = evaluate(self.page("many.csv"), """
            const seen = {made: all("#kernels tbody tr").length, name: chosen.name, strip: texts(".strip > span"),
                          sweep: all("#sweep circle").length};
            sortBy("mean"), sortBy("mean");
            seen.quickest = texts("#kernels td.name")[0];
            type("K499");
            seen.found = texts("#kernels td.name");
            return seen;""")
        self.assertEqual((seen["made"], seen["name"], seen["sweep"], seen["quickest"]), (100, NASTY, 2, "k0"))
        self.assertEqual(seen["strip"], ["TCC_HIT", "4.5× the mean at [5]"])
        self.assertEqual(seen["found"], ["k499", *(f"k499{digit}" for digit in range(8))])
        pivot = evaluate(self.page("many.csv", "--pivot", "group_size", "-k", "script"),
                         'return all("#sweep circle.chosen").map(dot => dot.tip);')
        self.assertEqual(pivot, [NASTY[:60] + "\ngroup_size 128: 70 µs\nmeasured"])

    def test_a_strip_with_gaps_shows_every_instance_and_qualifiers_are_marked(self):
        (self.folder / "gaps.csv").write_text(
            "Index,KernelName,gpu-id,TCC_HIT[0],TCC_HIT[1],TCC_HIT[3],TCC_HIT[6],TCC_BUSY_sum,BeginNs,EndNs\n"
            "0,k,0,9000,1000,1000,1000,70,1000,9000\n")
        seen = evaluate(self.page("gaps.csv"), """
            return {words: texts(".strip > span"), metrics: texts("#metrics tr"),
                    cells: all(".strip rect").map(cell => cell.getAttribute("x") + cell.getAttribute("fill"))};""")
        self.assertEqual(seen["words"], ["TCC_HIT", "4 of [0] to [6] are in the run"])
        self.assertEqual(seen["cells"], [f"{x}var(--accent)" for x in (0, 1, 3, 6)])
        self.assertRegex("\n".join(seen["metrics"]), "TCC_BUSY_sum70#.*# unwindowed")

    def test_an_empty_run_says_why(self):
        self.gputally("stat", "-o", "run.html", "--", "true")
        text = evaluate(self.folder / "run.html", "return document.body.innerText;")
        self.assertIn("No launches to show", text)
        self.assertIn("the program used no GPU", text)

    def test_the_tail_of_many_shapes_is_folded(self):
        lines = [f"{n},k,{n + 1},1,{10**5 * (n + 1)},{10**5 * (n + 1) + 1000 + n}" for n in range(5300)]
        (self.folder / "shapes").write_text("Index,KernelName,grd,wgr,BeginNs,EndNs\n" + "\n".join(lines) + "\n")
        seen = evaluate(self.page("shapes", "--pivot", "work_items"), """
            return [kernels.length, data.timeline.spans.length, data.folded.time, all("#sweep circle").length,
                    one("#folded").textContent, one("#sweep .foot").textContent];""")
        self.assertEqual(seen[:4], [5000, 5300, sum(range(1000, 1300)), 200])
        self.assertIn("The other 300, with 300 launches and 1.8% of the kernel time", seen[4])
        self.assertIn("5,100 further values", seen[5])
        self.assertRegex(self.page("shapes", "--top", "all").read_text(), r'"rows": ?0')

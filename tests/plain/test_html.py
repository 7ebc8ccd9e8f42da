"""The HTML report, in a real browser."""

import csv
import shutil
import sqlite3
import unittest

from browser import CHROMIUM, FIREFOX, evaluate, evaluate_in_firefox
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
            database.execute("INSERT INTO pairs VALUES ('setting', NULL, 'overhead_ns', '2620000000')")
        kernels = self.json("report", run)["kernels"]
        page = self.page(run)
        self.assertNotRegex(page.read_text(), r"""(src|href)\s*=|url\(|@import""")
        seen = evaluate(page, """
            const seen = {theme: document.documentElement.dataset.theme, rows: all("#kernels tbody tr").length,
                          finding: one("#detail .finding").textContent, memory: texts("#memory text"),
                          roofs: texts("#roofline svg text"), points: all("#roofline .point:not(.chosen)").length,
                          missing: one("#roofline .missing").textContent, metrics: texts("#metrics tr"),
                          panels: texts("#detail h3"), first: texts("#kernels tbody tr:first-child td"),
                          families: all("#families .line").map(line => [line.tip, line.lastChild.textContent]),
                          briefs: families.map(family => family.brief), todo: texts("#first .finding")};
            all("#variants tbody tr").at(-1).click();
            seen.figures = texts(".figures > div");
            seen.blend = [all("#detail .finding").length, texts("#memory text")];
            one("#kernels select").selectedIndex = 1;
            one("#kernels select").dispatchEvent(new Event("change"));
            seen.totals = texts("#kernels tbody tr:first-child td");
            const canvas = one("canvas"), whole = canvas.toDataURL();
            press(canvas, "+");
            seen.zoomed = canvas.toDataURL() !== whole;
            press(canvas, "0");
            seen.restored = canvas.toDataURL() === whole;
            press(one("#kernels tbody tr"), "ArrowDown");
            seen.second = [chosen.name, document.activeElement.sectionRowIndex];
            seen.label = texts("#roofline .raised text");
            one("#theme").click();
            seen.background = getComputedStyle(document.body).backgroundColor;
            seen.faults = all("#kernels tbody tr").filter(row => {
                row.click();
                return all("#answer, #roofline, #detail").some(part => /NaN|undefined[^:<"]|Infinity/.test(part.innerHTML));
            }).length;
            seen.found = ["6144x1", "6144 \u00d7 1", "(24, 1, 11)", "*fmha*drop*", "fmha|dropout -fmha", "#5"].map(text => {
                type(text);
                return all("#kernels tbody tr").length;
            });
            choose(kernels[0]);
            document.body.style.width = "500px";
            dispatchEvent(new Event("resize"));
            seen.narrow = [document.body.scrollWidth, ...all("#roofline > svg, #detail svg[aria-label^=Time]")
                .map(chart => Math.round(10 * chart.clientWidth / chart.viewBox.baseVal.width))];
            return seen;""", "--blink-settings=preferredColorScheme=0", fragment="#values=open")
        self.assertEqual((seen["theme"], seen["background"]), ("dark", "rgb(245, 246, 248)"))
        self.assertEqual(seen["rows"], len(kernels))

        variant = kernels[0]["variants"][0]
        self.assertTrue(seen["first"][0].endswith("2 variants"))
        self.assertEqual(seen["first"][3:5], ["112", "2"])
        self.assertIn(variant["advice"]["findings"][0]["because"], seen["finding"])
        self.assertIn(f"{variant['metrics']['dram_read_bytes']['value'] / 1e6:.3g} MB read", seen["memory"])
        self.assertEqual(seen["blend"][0], 0)
        self.assertIn("2.62 sheld up by counting, 10.0% of the run", seen["figures"])
        self.assertIn(f"{kernels[0]['metrics']['dram_read_bytes']['value'] / 1e6:.3g} MB? read", seen["blend"][1])

        self.assertIn(f"{kernels[0]['metrics']['dram_read_bytes']['total'] / 1e9:.3g} GB?", seen["totals"])

        by_name = self.json("report", run, "--by", "kernel")["kernels"][:3]
        self.assertEqual(seen["families"][:3], [[kernel["name"], f"{kernel['time_ns']['sum'] / 1e6:.3g} ms"] for kernel in by_name])
        self.assertEqual(len(set(seen["briefs"])), len({kernel["name"] for kernel in kernels}))
        self.assertEqual(len(seen["todo"]), 3)

        self.assertIn("suspect", seen["memory"])
        self.assertRegex("\n".join(seen["metrics"]), r"l2_hit_ratesuspectread [\d.]+%suspectThe share.*a doubt")
        self.assertLessEqual({"DRAM 3.35 TB/s", "FP32 66.9 TFLOP/s", "TF32 matrix 535 TFLOP/s"}, set(seen["roofs"]))
        parts = [part for kernel in kernels for part in kernel.get("variants", [kernel])]
        dots = sum((part["metrics"]["arithmetic_intensity"]["value"] or 0) > 0 for part in parts)
        self.assertEqual(seen["points"], dots)
        self.assertIn(f"{len(parts) - dots} of {len(parts)} rows and variants have no dot", seen["missing"])
        self.assertRegex(*seen["label"], "TFLOP/s")
        self.assertIn("What limits it: variant 1", seen["panels"])
        self.assertEqual((seen["zoomed"], seen["restored"], seen["faults"]), (True, True, 0))
        self.assertEqual(seen["second"], [kernels[1]["name"], 1])
        dropouts = sum("dropout" in kernel["name"] and "fmha" not in kernel["name"] for kernel in kernels)
        self.assertEqual(seen["found"], [1, 1, 1, 1, dropouts, 1])
        self.assertEqual(seen["narrow"], [500, 10, 10])

    def use_two_devices(self, browser):
        """Row n is on device n % 2, and takes 200 - n us. Device 1 is idle for 50 ms before row 151."""
        lines = [f"{n},k{n},{n % 2},4096,64,{10**6 * (n + 1 + 48 * (n > 150 and n % 2))},"
                 f"{10**6 * (n + 1 + 48 * (n > 150 and n % 2)) + 1000 * (200 - n)}" for n in range(160)]
        (self.folder / "two").write_text("Index,KernelName,gpu-id,grd,wgr,BeginNs,EndNs\n" + "\n".join(lines) + "\n")
        seen = browser(self.page("two"), """
            const seen = {linked: [chosen.name, document.documentElement.dataset.theme, texts("#kernels td.name")]};
            type("device:1");
            seen.onDevice = all("#kernels tbody tr").length;
            press(one("#kernels input"), "ArrowDown");
            seen.entered = [chosen.name, document.activeElement.sectionRowIndex];
            seen.stops = all("#answer button, #kernels :is(button, input, select, tr)").filter(node => node.tabIndex === 0).length;
            type("k2");
            one("#gaps button").click();
            seen.gap = one("#timeline .choice").textContent;
            const canvas = one("canvas");
            press(canvas, "ArrowDown"), press(canvas, "n"), press(canvas, "Enter");
            const box = one("#kernels [aria-selected=true]").getBoundingClientRect();
            seen.revealed = [chosen.name, one("#kernels input").value, box.top > 0 && box.bottom < innerHeight];
            saveView();
            seen.address = location.hash;
            return seen;""", fragment="#row=13&search=k12&sort=mean&rising=on&theme=dark")
        self.assertEqual(seen["linked"], ["k12", "dark", [*(f"k{n}" for n in range(129, 119, -1)), "k12"]])
        self.assertEqual((seen["onDevice"], seen["entered"], seen["stops"]), (80, ["k159", 0], 5))
        self.assertEqual(seen["gap"], "Idle for 49.9 ms: cause unknown; then came k151")
        self.assertEqual(seen["revealed"][1:], ["", True])
        self.assertRegex(seen["revealed"][0], r"k1\d[13579]")
        self.assertRegex(seen["address"], rf"^#row={int(seen['revealed'][0][1:]) + 1}&sort=mean&rising=on&theme=dark&time=\d+-\d+$")

    def test_links_keys_and_gaps_with_two_devices(self):
        self.use_two_devices(evaluate)

    @unittest.skipUnless(FIREFOX, "no Firefox")
    def test_the_same_in_firefox(self):
        self.use_two_devices(evaluate_in_firefox)

    def test_a_diff_leads_with_its_gate_and_can_be_searched(self):
        for name, times in ("a", (9000, 8000, 7000, 500)), ("b", (9000, 4000, 14000, 510)):
            lines = [f"{n},{'wxyz'[n % 4]},4096,64,{10**6 * (n + 1)},{10**6 * (n + 1) + times[n % 4]}" for n in range(120)]
            (self.folder / name).write_text("Index,KernelName,grd,wgr,BeginNs,EndNs\n" + "\n".join(lines) + "\n")
        self.gputally("diff", "a", "b", "--fail-on", "time>5%", "-o", "diff.html", status=1)
        seen = evaluate(self.folder / "diff.html", """
            const listed = () => texts("tbody:not([hidden]) code").filter(name => name.length === 1).join("");
            const seen = [one("section > :first-child b").textContent, texts("#changed button"), listed()];
            type("", "#sort"), seen.push(listed());
            type("better", "#show"), seen.push(listed());
            one("#changed button").click(), seen.push(listed(), document.activeElement.querySelector("code").textContent);
            type("z 4096", "#search"), seen.push(listed());
            one("tbody:not([hidden]) button").click();
            return [...seen, document.activeElement.textContent];""", fragment="#sort=name")
        self.assertEqual((seen[0], [name for name in seen[1] if len(name) == 1]), ("Failed.", ["y", "x"]))
        self.assertEqual(seen[2:8], ["wxyz", "yxwz", "x", "yxwz", "y", "z"])
        self.assertIn("the noise is larger than the change", seen[8])

    def test_five_thousand_kernels_a_hot_slice_and_a_sweep(self):
        with open(self.folder / "many.csv", "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["Index", "KernelName", "gpu-id", "grd", "wgr", *(f"TCC_HIT[{i}]" for i in range(8)),
                             "BeginNs", "EndNs"])
            launches = [(NASTY, 64, 90000), (NASTY, 128, 20000)] + [(f"k{n}", 64, 1000 + n) for n in range(4998)]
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
            reveal(kernels[3000]);
            seen.far = texts("#kernels td.name");
            one("#sweep circle.best").dispatchEvent(new MouseEvent("click"));
            seen.best = chosen.shape;
            return seen;""")
        self.assertEqual((seen["made"], seen["name"], seen["sweep"], seen["quickest"]), (100, NASTY, 2, "k0"))
        self.assertEqual(seen["strip"], ["TCC_HIT", "4.5× the mean at [5]"])
        self.assertEqual(seen["found"], ["k499", *(f"k499{digit}" for digit in range(8))])
        self.assertEqual((seen["far"], seen["best"]), (["k1999"], "4096 / 128"))

    def test_a_strip_with_gaps_shows_every_instance_and_qualifiers_are_marked(self):
        (self.folder / "gaps.csv").write_text(
            "Index,KernelName,gpu-id,TCC_HIT[0],TCC_HIT[1],TCC_HIT[3],TCC_HIT[10],TCC_BUSY_sum,BeginNs,EndNs\n"
            "0,k,0,9000,1000,1000,1000,70,1000,9000\n")
        seen = evaluate(self.page("gaps.csv", "--arch", "mi300x"), """
            return {words: texts(".strip > span"), metrics: texts("#metrics tr"),
                    cells: all(".strip rect").map(cell => cell.getAttribute("x") + cell.getAttribute("fill")),
                    tip: one(".strip > span").tip, foot: texts("#detail .foot").join(),
                    found: (type("hit[", "#metrics input"), texts("#metrics td.code"))};""", fragment="#values=open")
        self.assertEqual(seen["found"], [f"TCC_HIT[{n}]" for n in (0, 1, 3, 10)])
        meaning = self.json("explain", "TCC_HIT", "--arch", "mi300x")["description"]
        self.assertIn(meaning, seen["tip"])
        self.assertIn(meaning, seen["metrics"][-1])
        self.assertIn("each of its channels is one instance", seen["foot"])
        self.assertEqual(seen["words"], ["TCC_HIT", "4 of [0] to [10] are in the run"])
        self.assertEqual(seen["cells"], [f"{x}var(--accent)" for x in (0, 1, 3, 10)])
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

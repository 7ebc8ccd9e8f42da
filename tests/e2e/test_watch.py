"""`watch` on a made-up /sys and /proc, and what `stat --mode sample` refuses."""

import csv
import json
import os
import pty
import signal
import threading
import time

from harness import Case, notices, wait_until


class Watch(Case):
    def setUp(self):
        super().setUp()
        self.sysfs = self.folder / "machine/sys"
        self.gpu("0000:03:00.0", "0x1002", {
            "gpu_busy_percent": "42", "mem_busy_percent": "rubbish", "mem_info_vram_used": "1500000000",
            "hwmon/hwmon3/power1_average": "123500000", "hwmon/hwmon3/temp1_input": "61000",
            "hwmon/hwmon3/freq1_input": "2100000000"})

    def gpu(self, address, vendor, files):
        for name, text in {"class": "0x030000", "vendor": vendor, "device": "0x1234", **files}.items():
            path = self.sysfs / "bus/pci/devices" / address / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")

    def client(self, pid, descriptor, fields):
        process = self.folder / f"machine/proc/{pid}"
        for name in "fd", "fdinfo":
            (process / name).mkdir(parents=True, exist_ok=True)
        if not (process / f"fd/{descriptor}").is_symlink():
            (process / f"fd/{descriptor}").symlink_to("/dev/dri/renderD128")
        (process / "new").write_text("pos:\t0\n" + "".join(f"drm-{key}:\t{value}\n" for key, value in fields.items()))
        (process / "new").rename(process / f"fdinfo/{descriptor}")

    def watch(self, *arguments, **options):
        return self.gputally("watch", "--sysfs", self.sysfs, "--interval", "200ms", "--duration", "1s", *arguments,
                             **options)

    def start_watch(self, *arguments, **options):
        return self.start("watch", "--sysfs", self.sysfs, "--interval", "100ms", *arguments, **options)

    def test_csv_has_what_the_driver_gives_and_it_is_recorded(self):
        result = self.watch("--tag", "job=7")
        got = {(line["metric"], line["value"], line["unit"], line["state"])
               for line in csv.DictReader(result.stdout.splitlines())}
        self.assertEqual(got, {("busy", "42", "percent", "measured"), ("memory_used", "1500000000", "bytes", "measured"),
                               ("power", "123.5", "watts", "measured"), ("temperature", "61", "celsius", "measured"),
                               ("clock", "2100000000", "hertz", "measured")})
        self.assertIn("no counters that can be sampled", result.stderr)
        run = self.json("report")
        self.assertEqual((run["run"]["mode"], run["run"]["tags"]), ("watch", {"job": "7"}))
        metrics = run["kernels"][0]["metrics"]
        self.assertAlmostEqual(metrics["power"]["value"], 123.5)
        self.assertIsNone(metrics["memory_busy"]["value"])
        self.assertIsNone(metrics["dram_bandwidth"]["value"])

    def test_levels_can_be_asked_for_by_name(self):
        result = self.watch("-e", "busy,power")
        self.assertIn(",busy,42,", result.stdout)
        self.assertEqual((result.stderr, self.json("report")["kernels"][0]["metrics"]["busy"]["value"]), ("", 42))
        self.assertIn("no counters that can be sampled", self.watch("-e", "busy,l2_hit_rate").stderr)

    def test_prometheus_file_has_the_last_values_once(self):
        process = self.start_watch("-o", "gpu.prom", "--no-ledger")
        path, versions = self.folder / "gpu.prom", {}

        def has_been_replaced():
            if path.exists() and "power" in (text := path.read_text()):
                versions[path.stat().st_mtime_ns] = text
            return len(versions) > 2

        wait_until(has_been_replaced)
        process.terminate()
        process.communicate(timeout=60)
        lines = versions[max(versions)].splitlines()
        self.assertEqual(lines.count("# TYPE gputally_power_watts gauge"), 1)
        self.assertIn("# HELP gputally_power_watts The power that the GPU draws.", lines)
        self.assertEqual(*([line.split()[2] for line in lines if line.startswith(kind)] for kind in ("# HELP", "# TYPE")))
        self.assertNotIn("state=", "".join(lines))
        self.assertRegex("\n".join(lines), r'(?m)^gputally_estimated\{device="0",.*metric="gputally_power_watts"\} 0$')
        self.assertRegex("\n".join(lines), r'(?m)^gputally_memory_used_bytes\{device="0",.*\} 1500000000$')
        self.assertEqual(self.json("log")["entries"], [])
        # Once it is stopped, the file has no values that would pass for fresh ones.
        name, seconds = path.read_text().splitlines()[-1].split()
        self.assertEqual((name, "power" in path.read_text()), ("gputally_last_tick_timestamp_seconds", False))
        self.assertAlmostEqual(float(seconds), path.stat().st_mtime, delta=60)

    def test_fdinfo_gives_the_busiest_engine_and_counts_a_client_once(self):
        self.gpu("0000:04:00.0", "0x8086", {})
        done = threading.Event()

        def work():
            for turn in range(1, 100000):
                own = {"pdev": "0000:04:00.0", "client-id": 5, "resident-vram0": "2 MiB", "cycles-rcs": 10 * turn,
                       "total-cycles-rcs": 100 * turn, "cycles-ccs": 60 * turn, "total-cycles-ccs": 100 * turn,
                       "engine-capacity-ccs": 2}
                self.client(100, 3, own)
                self.client(101, 4, own)
                self.client(102, 3, {**own, "pdev": "0000:03:00.0", "client-id": 6})
                if done.wait(0.01):
                    return

        worker = threading.Thread(target=work)
        worker.start()
        self.addCleanup(worker.join)
        self.addCleanup(done.set)
        process = self.start_watch("-d", 1, "-f", "jsonl")
        for _, line in zip(range(300), process.stdout):
            tick = json.loads(line)
            self.assertEqual(tick["device"], 1)
            if tick["metrics"].get("busy", {}).get("value") == 30:
                break
        self.assertEqual({name: got["value"] for name, got in tick["metrics"].items()},
                         {"busy": 30, "memory_used": 2 << 20})
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 0)

    def test_a_terminal_gets_sparklines_drawn_over_each_other(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.start_watch(stdout=theirs, env={"LC_ALL": "C.UTF-8"})
        os.close(theirs)
        shown = b""
        deadline = time.monotonic() + 60
        while not (b"\r\033[6A" in shown and "▄▄".encode() in shown) and time.monotonic() < deadline:
            shown += os.read(ours, 65536)
        process.send_signal(signal.SIGINT)
        self.assertIn("recorded as run 1", process.communicate(timeout=60)[1])
        for part in "▄▄", "42.0%", "124 W", "2.10 GHz", "\033[6A":
            self.assertIn(part, shown.decode(errors="replace"))

    def test_a_killed_watch_keeps_its_ticks(self):
        process = self.start_watch("-f", "jsonl")
        for _ in range(3):
            process.stdout.readline()
        process.kill()
        process.communicate()
        self.assertGreaterEqual(self.json("report")["kernels"][0]["launches"], 2)

    def test_wrong_requests_are_refused(self):
        for arguments, reason in [
            (["-e", "l2_hitrate"], "l2_hit_rate"), (["-d", 9], "no device 9"), (["--interval", "1ms"], "50ms"),
            (["-f", "html"], "prometheus"), (["./app"], "stat --mode sample"),
        ]:
            self.assertIn(reason, self.watch(*arguments, status=2).stderr)

    def test_a_device_that_gives_nothing_is_an_error(self):
        self.gpu("0000:04:00.0", "0x8086", {})
        self.assertIn("no device gave any value", self.watch("-d", 1, "--duration", "200ms", status=2).stderr)


class SampleMode(Case):
    def test_options_of_the_other_mode_are_refused(self):
        for arguments, reason in [
            (["--mode", "exact", "--interval", "1ms"], "--mode sample"), (["--interval", "5s"], "1 s or less"),
            (["--mode", "sample", "--passes", "rerun"], "take turns"),
        ]:
            self.assertRegex(self.gputally("stat", *arguments, "--", "true", status=125).stderr.replace("1.00 s", "1 s"), reason)

    def test_with_no_sampler_it_says_so(self):
        run = self.stat("--mode", "sample", "--backend", "opencl", "--", "true")
        if run["run"]["mode"] == "sample":
            self.skipTest("this machine can be sampled")
        self.assertIn("no-sampler", notices(run))

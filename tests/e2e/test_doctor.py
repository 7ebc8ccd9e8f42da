"""`doctor`, on made-up machines."""

import os
import shutil
import unittest

import harness
import rocm


def findings(report, code):
    return [finding for finding in report["findings"] if finding["code"] == code]


class Doctor(rocm.Case):
    def doctor(self, sysfs=None, timeout="60s", **options):
        # Only the AMD probe is wanted: the others would list this machine's own devices.
        options["env"] = {"OCL_ICD_VENDORS": "/nowhere", "VK_DRIVER_FILES": "/nowhere", **options.get("env", {})}
        report = self.json("doctor", "--sysfs", sysfs or self.machine.sysfs, "--timeout", timeout, **options)
        for finding in report["findings"]:
            self.assertTrue(finding["text"] and finding["remedy"], finding)
        return report

    def test_a_copy_of_a_mixed_machine(self):
        machine = self.install()
        machine.add_pci(0, 0x8086, 0xA780, "i915")
        machine.add_pci(1, 0x10DE, 0x2684, "nvidia")
        machine.add_pci(2, 0x10DE, 0x2330, "nouveau", kind=0x030200)
        machine.add_pci(8, 0x1002, 0x6798, "radeon")
        machine.add_pci(9, 0x1002, 0x744C, None)
        machine.add_pci(10, 0x1002, 0xAB30, "snd_hda_intel", kind=0x040300)
        shutil.copytree(machine.sysfs, self.folder / "a [copy]")
        nvidia = harness.has_backend("nvidia")
        report = self.doctor(self.folder / "a [copy]", status=1 if nvidia else 0)
        self.assertEqual([(device["vendor"], device["arch"], device["usable"]) for device in report["devices"]],
                         [("intel", None, False), ("nvidia", None, nvidia), ("nvidia", None, False),
                          ("amd", "gfx1100", True), ("amd", "gfx1036", False), ("amd", None, False),
                          ("amd", None, False)])
        for code, device in (("device-skipped", 4), ("not-in-kfd", 5), ("no-driver", 6), ("clocks-needed", 3)):
            self.assertEqual([finding["device"] for finding in findings(report, code)], [device], code)
        self.assertTrue(findings(report, "wrong-driver" if nvidia else "backend-left-out"))
        self.assertFalse(findings(report, "sdk-missing") + findings(report, "node-missing"))

    def test_the_desktop_is_healthy(self):
        self.install()
        first = self.doctor()["devices"][0]
        self.assertEqual((first["usable"], first["apis"]), (True, ["HIP/HSA"]))
        self.assertLessEqual({"rocprofiler_sdk": "1.1.0", "driver_version": "6.16.6", "clock_state": "auto",
                              "compute_units": "96", "l2_bytes": "6291456"}.items(), first["properties"].items())
        table = self.gputally("doctor", "--sysfs", self.machine.sysfs, "--timeout", "60s").stdout
        self.assertRegex(table, r"(?s)gfx1100.*counts through: HIP/HSA.*gfx1036.*need not be hidden")

    def test_levels_variables_and_runtimes(self):
        self.install().set_level("high")
        report = self.doctor(env={"HIP_VISIBLE_DEVICES": "", "HSA_OVERRIDE_GFX_VERSION": "10.3.0",
                                  "LD_LIBRARY_PATH": str(rocm.STANDIN / "runtime")})
        self.assertIn("echo auto | sudo tee", findings(report, "clocks-gated")[0]["remedy"])
        self.assertEqual(findings(report, "devices-hidden")[0]["remedy"], "unset HIP_VISIBLE_DEVICES")
        for code in ("chip-overridden", "runtime-takes-no-tools", "loader-steered", "loader-missing"):
            self.assertTrue(findings(report, code), code)

    def test_a_container_without_the_devices(self):
        machine = self.install()
        machine.write(".dockerenv", "")
        (machine.root / "dev/kfd").unlink()
        report = self.doctor(status=1)
        self.assertIn("--device /dev/kfd", findings(report, "node-missing")[0]["remedy"])
        self.assertFalse(report["devices"][0]["usable"])

    @unittest.skipIf(os.geteuid() == 0, "root may open anything")
    def test_a_node_that_may_not_be_opened(self):
        (self.install().root / "dev/dri/renderD128").chmod(0)
        self.assertEqual(findings(self.doctor(status=1), "no-permission")[0]["device"], 0)

    @unittest.skipUnless(harness.has_backend("nvidia"), "no NVIDIA back end")
    def test_nvidias_restriction(self):
        machine = self.install("gfx90a")
        machine.add_pci(1, 0x10DE, 0x2684, "nvidia")
        machine.write("proc/driver/nvidia/params", "ModifyDeviceFiles: 1\nRmProfilingAdminOnly: 1\n")
        (finding,) = findings(self.doctor(status=1), "no-permission")
        self.assertIn("NVreg_RestrictProfilingToAdminUsers=0", finding["remedy"])

    def test_it_ends_when_a_probe_hangs(self):
        self.install(faults="hang-at-load")
        report = self.doctor(timeout="300ms", status=1)
        self.assertIn("the amd probe gave no answer", str(findings(report, "probe-failed")))
        self.assertEqual([device["arch"] for device in report["devices"][:2]], ["gfx1100", "gfx1036"])

    def test_a_damaged_topology(self):
        machine = self.install()
        machine.write("sys/class/kfd/kfd/topology/nodes/1/properties",
                      "simd_count 4\r\nlocation_id 768\r\nsimd_per_cu 0\ncaches_count 4294967295\n"
                      "wave_front_size 18446744073709551615\ngfx_target_version")
        machine.write("sys/class/kfd/kfd/topology/nodes/2/properties", "")
        report = self.doctor(status=1)
        self.assertEqual([device["usable"] for device in report["devices"][:2]], [False, False])

    def test_wrong_use(self):
        self.assertIn("--sysfs takes", self.gputally("doctor", "--sysfs", "nowhere", status=2).stderr)

    def test_a_folder_that_is_no_copy_of_sys_is_named_as_that(self):
        machine = self.install()
        for folder, hint in ((machine.root, f"use --sysfs {machine.sysfs}"), (self.temporary, "no folder bus or class"),
                             (machine.sysfs / "class/kfd/kfd/topology", "DIR/class/kfd/kfd/topology")):
            said = self.gputally("doctor", "--sysfs", folder, status=2).stderr
            self.assertIn("is not a copy of /sys", said)
            self.assertIn(hint, said)
        self.gputally("doctor", "extra", status=2)

    @harness.needs_shared_data
    def test_the_sdks_own_topology(self):
        shutil.copytree(harness.SHARED_DATA / "amd/kfd/sdk-test", self.folder / "copy/class/kfd/kfd/topology")
        chips = {device["arch"] for device in self.doctor(self.folder / "copy")["devices"]}
        self.assertLessEqual({"gfx942", "gfx950", "gfx906"}, chips)

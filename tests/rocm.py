"""Made-up machines for the stand-in ROCm of tests/rocm. Their figures are shaped after real GPUs."""

import fcntl
import struct

import harness

SCRIPT = harness.WORKLOADS / "rocm_script"
STANDIN = harness.BUILD / "rocm"
# For each release of ROCm: the family of its interface, and its SDK's version.
RELEASES = {"6.2": ("62", 400), "6.3": ("63", 500), "6.4": ("63", 600), "7.0": ("70", 10000),
            "7.2": ("70", 10100), "7.14": ("70", 10302), "10.0": ("70", 10305)}
WRITE_LOCK = struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0)
KEYS = ("gfx_target_version simd_count simd_per_cu wave_front_size array_count simd_arrays_per_engine "
        "cu_per_simd_array max_waves_per_simd num_xcc max_engine_clk_fcompute").split()
# The values of those keys, then the PCI device and the KiB of L2.
CHIPS = {
    "gfx1100": (110000, 192, 2, 32, 12, 2, 8, 16, 1, 2371, 0x744C, 6144),
    "gfx1036": (100306, 4, 2, 32, 1, 1, 2, 16, 1, 2200, 0x164E, 256),
    "gfx1201": (120001, 128, 2, 32, 8, 2, 8, 16, 1, 2400, 0x7550, 8192),
    "gfx1103": (110003, 24, 2, 32, 2, 2, 6, 16, 1, 2700, 0x15BF, 2048),
    "gfx1151": (110501, 80, 2, 32, 4, 2, 10, 16, 1, 2900, 0x1586, 2048),
    "gfx1250": (120500, 1024, 4, 32, 32, 2, 8, 16, 8, 2400, 0x75C1, 4096),
    "gfx950": (90500, 1024, 4, 64, 32, 1, 9, 8, 8, 2200, 0x75A0, 4096),
    "gfx90a": (90010, 416, 4, 64, 8, 1, 14, 8, 1, 1700, 0x740F, 8192),
    "gfx942": (90402, 1216, 4, 64, 32, 1, 10, 8, 8, 2100, 0x74A1, 4096),
}


class Machine:
    """A tree with sys, dev and proc. Its AMD GPUs are at buses 3, 4 and so on."""

    def __init__(self, root, chips):
        self.root = root
        self.sysfs = root / "sys"
        self.write("dev/kfd", "")
        self.write("sys/module/amdgpu/version", "6.16.6\n")
        self.write("sys/class/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 16\nsimd_count 0\n")
        for index, chip in enumerate(chips):
            self.add_amd(index, chip)

    def write(self, path, text):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def add_pci(self, bus, vendor, product, driver, kind=0x030000):
        folder = f"sys/bus/pci/devices/0000:{bus:02x}:00.0"
        self.write(f"{folder}/class", f"{kind:#08x}\n")
        self.write(f"{folder}/vendor", f"{vendor:#06x}\n")
        self.write(f"{folder}/device", f"{product:#06x}\n")
        self.write(f"{folder}/uevent", f"DRIVER={driver}\n" if driver else "PCI_CLASS=30000\n")

    def add_amd(self, index, chip):
        *values, product, l2_kib = CHIPS[chip]
        properties = {**dict(zip(KEYS, values)), "lds_size_in_kb": 64, "caches_count": 1, "domain": 0,
                      "location_id": (3 + index) << 8, "drm_render_minor": 128 + index}
        node = f"sys/class/kfd/kfd/topology/nodes/{index + 1}"
        self.write(f"{node}/properties", "".join(f"{key} {value}\n" for key, value in properties.items()))
        self.write(f"{node}/gpu_id", f"{50000 + index}\n")
        self.write(f"{node}/caches/0/properties", f"level 2\nsize {l2_kib}\n")
        self.write(f"dev/dri/renderD{128 + index}", "")
        self.add_pci(3 + index, 0x1002, product, "amdgpu")
        self.set_level("auto", index)

    def partition(self, gpus):
        """Makes the first GPUs, all gfx942, into eight partitions each, as CPX mode does."""
        nodes = self.sysfs / "class/kfd/kfd/topology/nodes"
        whole = dict(line.split() for line in (nodes / "1/properties").read_text().splitlines())
        for index in range(8 * gpus):
            part = {**whole, "simd_count": 152, "array_count": 4, "num_xcc": 1, "drm_render_minor": 128 + index,
                    "location_id": (3 + index // 8) << 8 | index % 8}
            self.write(nodes / f"{index + 1}/properties", "".join(f"{key} {value}\n" for key, value in part.items()))
            self.write(f"dev/dri/renderD{128 + index}", "")

    def set_level(self, level, index=0):
        self.write(f"sys/class/drm/renderD{128 + index}/device/power_dpm_force_performance_level",
                   level + "\n")

    def hold_clocks(self, index=0):
        """Holds the stable state as another program would, until the file is closed."""
        node = open(self.root / f"dev/dri/renderD{128 + index}", "w")
        fcntl.fcntl(node, fcntl.F_OFD_SETLK, WRITE_LOCK)
        return node

    def clocks_are_held(self, index=0):
        with open(self.root / f"dev/dri/renderD{128 + index}", "w") as node:
            return struct.unpack_from("h", fcntl.fcntl(node, fcntl.F_OFD_GETLK, WRITE_LOCK))[0] != fcntl.F_UNLCK


class Case(harness.Case):
    """Give gputally `--sysfs self.machine.sysfs` after a call of `install`, or use `profile`."""

    def install(self, *chips, release="7.2", faults=""):
        """By default, an RX 7900 XTX beside a Ryzen's integrated GPU. `faults` are words that the
        stand-in's sources look for with standin_has_fault(), or counters that the SDK should lack."""
        self.machines = getattr(self, "machines", 0) + 1
        self.machine = Machine(self.folder / f"machine{self.machines}", chips or ("gfx1100", "gfx1036"))
        family, version = RELEASES[release]
        self.environment.update(
            ROCM_PATH=str(STANDIN / family), STANDIN_ROOT=str(self.machine.root),
            STANDIN_VERSION=str(version), STANDIN_FAULTS=faults,
            LD_PRELOAD=str(STANDIN / "runtime" / "libstandin-amdgpu.so"),
            ASAN_OPTIONS="exitcode=99:verify_asan_link_order=0")
        return self.machine

    def profile(self, options, steps, **more):
        """The JSON of `stat` with these options on rocm_script with these steps."""
        return self.stat("--sysfs", self.machine.sysfs, *options.split(), "--", SCRIPT, *steps.split(), **more)

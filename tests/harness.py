"""What the end-to-end tests share: a private ledger, and ways to run gputally and read its JSON."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["GT_TEST_BUILD"])
GPUTALLY = BUILD / "bin" / "gputally"
WORKLOADS = BUILD / "workloads"
OPENCL = WORKLOADS / "opencl_script"
CUDA = WORKLOADS / "cuda_script"
# Reference data that is kept beside the project, and not in it.
SHARED_DATA = Path(os.environ.get("GT_TEST_DATA", SOURCE.parent / "shared" / "data"))


def has_nvidia_gpu():
    return bool(shutil.which("nvidia-smi")) and not subprocess.run(
        ["nvidia-smi", "-L"], capture_output=True).returncode


def has_backend(name):
    version = subprocess.run([GPUTALLY, "--version"], capture_output=True, text=True).stdout
    return any(line.startswith("back ends:") and name in line for line in version.splitlines())


needs_gpu = unittest.skipUnless(has_nvidia_gpu(), "no NVIDIA GPU")
needs_shared_data = unittest.skipUnless(SHARED_DATA.is_dir(), "no reference data beside the project")


def row(run, name, **fields):
    """The one row with this name, less any parameters, and these fields."""
    found = [kernel for kernel in run["kernels"] if (kernel["name"] or "").split("(")[0] == name
             and all(kernel[key] == value for key, value in fields.items())]
    assert len(found) == 1, f"{len(found)} rows for {name} {fields} in {json.dumps(run)[:3000]}"
    return found[0]


def notices(run):
    return {notice["code"]: notice["text"] for notice in run["notices"]}


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Case(unittest.TestCase):
    """Each test has `folder` as its working folder, and its own ledger and TMPDIR in it."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="gt-test-"))
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)
        self.home = self.folder / "ledger"
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {
            **os.environ,
            "COLUMNS": "",
            "GPUTALLY_HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "XDG_CACHE_HOME": str(BUILD / "cache"),
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
        }

    def start(self, *arguments, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   "text": True, "errors": "surrogateescape", **options}
        process = subprocess.Popen([GPUTALLY, *map(str, arguments)], cwd=self.folder,
                                   env={**self.environment, **(env or {})}, **options)
        self.addCleanup(process.kill)
        return process

    def gputally(self, *arguments, status=0, input=None, **options):
        """Runs it to its end, and checks its exit status."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(*arguments, **options)
        out, err = process.communicate(input, timeout=240)
        self.assertEqual(process.returncode, status, f"{arguments}\n{out}\n{err}")
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments, **options):
        return json.loads(self.gputally(*arguments, "-f", "json", **options).stdout)

    def stat(self, *arguments, **options):
        """The JSON of `stat`. The arguments end with -- and the program."""
        path = self.folder / "stat.json"
        self.last = self.gputally("stat", "-o", path, *arguments, **options)
        return json.loads(path.read_text())

"""Runs the commands in the manual and in each --help, with an OpenCL program for the reader's own."""

import os
import re
import subprocess

from harness import BUILD, GPUTALLY, OPENCL, SOURCE, Case

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
COMMAND = re.compile(r"^(?:\$ |  |    )?((?:mpirun -n \d+ )?gputally [a-z0-9]+(?: .*)?)$")
# A command may stop for want of a GPU, or of the reader's own run, and for nothing else.
WANTS_THE_READER = re.compile(r"has no (run|note|entry|tag)|no (GPU|device)|there is no (device|note|run)|"
                              r"OpenCL gives times, and no hardware counters|"
                              r"nothing to (watch|calibrate)|CUPTI, which was not found|has no sim back end",
                              re.IGNORECASE)
# These give status 1 for an answer of no.
JUDGES = re.compile(r"gputally (doctor|calibrate|diff .*--fail-on)")


def lacks_a_named_file(command, errors):
    found = re.search(r"(?:cannot \w+ )?([^\s:]+): No such file", errors)
    return bool(found) and found[1] in command.replace("=", " ").split()


def commands_in(text):
    in_block = False
    for line in re.sub(r"\\\n +", "", text).splitlines():
        in_block ^= line.startswith("```")
        if (in_block or line.startswith("  ")) and (found := COMMAND.match(line)):
            yield found[1]


class Manual(Case):
    def set_up_reader(self):
        def script(name, body):
            (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.folder / name).chmod(0o755)

        for name in ("app", "program", "opencl_app", "python", "gpu-stream-hip", "sweep"):
            script(name, f"exec {OPENCL} vadd=3 items=256 scale=2")
        script("mpirun", 'shift 2; for rank in 0 1; do PMI_RANK=$rank "$@" || exit; done')
        self.environment["PATH"] = f"{self.folder}:{GPUTALLY.parent}:{os.environ['PATH']}"
        (self.folder / "build").symlink_to(BUILD)
        for branch in "main", "fix":
            self.gputally("stat", "--tag", f"branch={branch}", "-o", "run.gtally", "--", "./app")

    def test_commands_run(self):
        self.set_up_reader()
        names = self.gputally("completion", "--after", "").stdout.split()
        texts = [page.read_text() for page in PAGES] + [self.gputally(name, "--help").stdout for name in names]
        commands = list(dict.fromkeys(command for text in texts for command in commands_in(text)))
        self.assertGreater(len(commands), 50)
        for command in commands:
            # `watch` runs until it is interrupted.
            limit = ["timeout", "--preserve-status", "-sINT", "3"] if " watch" in command else ["timeout", "100"]
            done = subprocess.run([*limit, "bash", "-c", command.partition(" | ")[0]], cwd=self.folder,
                                  env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            with self.subTest(command):
                excused = WANTS_THE_READER.search(done.stderr) or lacks_a_named_file(command, done.stderr)
                self.assertTrue(done.returncode == 0 or (done.returncode == 1 and JUDGES.search(command))
                                or (done.returncode in (2, 125) and excused),
                                f"{done.returncode}: {done.stderr}")

    def test_links_lead_somewhere_and_the_readme_names_every_page(self):
        for page in PAGES:
            for target in re.findall(r"\]\(([^)#:]+)[^):]*\)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
        for page in PAGES[1:]:
            self.assertIn(f"docs/{page.name}", PAGES[0].read_text())

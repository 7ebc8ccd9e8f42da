#!/usr/bin/env python3
"""What callers cost a launch, beside glibc's backtrace() from inside PyTorch's operators."""

import subprocess
import tempfile
from pathlib import Path

from common import BENCH, after, main, run

PYTHON = """
import torch
class Block(torch.nn.Module):
    def __init__(self, depth):
        super().__init__()
        self.inner = Block(depth - 1) if depth else torch.nn.Linear(32, 32)
    def forward(self, x):
        return self.inner(x)
torch.set_num_threads(1)
loss = Block(3)(torch.ones(32, 32)).sum()
loss.backward()
"""


def costs(build: Path) -> None:
    python = build / "pythons" / "torch" / "bin" / "python"
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "callers.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-I{BENCH.parent / 'src'}", "-o", library,
                        BENCH / "callers.c", build / "src/guest/libgt-guest.a",
                        build / "src/base/libgt-shared.a"], check=True)
        out = run([build / "bin" / "gputally", "stat", "--", "env", f"LD_PRELOAD={library}", python, "-c", PYTHON]).out
    for phase in "forward", "backward":
        first, ours, peer, depth, cold = map(float, after(phase, out).split())
        print(f"{phase}: {ours:.0f} ns a launch, {ours / peer:.3f} of backtrace()'s {peer:.0f} ns "
              f"over {depth:.0f} frames; {cold:.0f} ns with cold caches; {first / 1000:.0f} us for the new stack")


main(__doc__, {"costs": costs})

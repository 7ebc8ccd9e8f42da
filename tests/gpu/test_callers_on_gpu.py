"""Callers of real CUDA launches."""

import collections
import importlib.util
import sys
import unittest

from harness import WORKLOADS, Case, needs_gpu

TRAIN = """
import torch
from torch import nn
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(1000, 1024)
        self.layers = nn.ModuleList(nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True) for _ in range(4))
        self.head = nn.Linear(1024, 1000)
    def forward(self, x):
        x = self.embed(x)
        for layer in self.layers:
            x = layer(x)
        return self.head(x)
net = Net().cuda().bfloat16()
optimizer = torch.optim.AdamW(net.parameters())
x = torch.randint(1000, (8, 512), device="cuda")
for _ in range(60):
    optimizer.zero_grad()
    nn.functional.cross_entropy(net(x).flatten(0, 1), x.flatten()).backward()
    optimizer.step()
torch.cuda.synchronize()
"""


@needs_gpu
class Callers(Case):
    def test_the_launching_function_is_the_programs_own(self):
        run = self.stat("--by", "stack,kernel", "--", WORKLOADS / "cuda_known")
        for row in run["kernels"]:
            functions = [frame["function"] for frame in row["caller"]["stack"]]
            self.assertEqual(functions[-1:], ["main"], row["caller"])
            self.assertNotRegex(functions[0] or "", "^$|cudaLaunch|__device_stub_", row["caller"])
            self.assertNotEqual(functions[0], row["name"], row["caller"])

    @unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
    def test_training_has_operators_modules_and_lines(self):
        (self.folder / "train.py").write_text(TRAIN)
        run = self.stat("--by", "module,op,line", "--", sys.executable, "train.py")
        print(self.gputally("report", "--by", "module").stdout, self.gputally("report", "--by", "op,phase").stdout)
        whole, known = collections.Counter(), collections.Counter()
        for row in run["kernels"]:
            caller = row["caller"]
            whole[caller["phase"]] += row["time_ns"]["sum"]
            if caller["op"] and caller["line"] and (caller["module"] is not None or caller["phase"] == "optimizer"):
                known[caller["phase"]] += row["time_ns"]["sum"]
        for phase in ("forward", "backward", "optimizer"):
            self.assertGreater(known[phase], 0.95 * whole[phase], (known, whole))

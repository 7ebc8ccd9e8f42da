"""Trains a small model on the CPU. launcher.c turns each matrix product into a launch."""

import sys
import weakref

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint


class Mlp(nn.Module):
    def __init__(self):
        super().__init__()
        self.up = nn.Linear(32, 64)
        self.down = nn.Linear(64, 32, bias=False)

    def forward(self, x):
        hidden = self.up(x).relu()  # up
        if "views" in sys.argv:
            hidden = hidden.view(32, 64)
            hidden.grad_fn.register_hook(lambda *_: other.clone().addmm_(other, other) is None or None)
        return self.down(hidden)  # down


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.mlp = Mlp()

    def forward(self, x):
        return x + self.mlp(x)  # mlp


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(Layer() for _ in range(3))
        self.head = nn.Sequential(nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 32))

    def forward(self, x):
        for layer in self.layers:
            x = checkpoint(layer, x, use_reentrant=False) if "checkpoint" in sys.argv else layer(x)
        return self.head(x)


class Watched(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.token = token = Mlp()
        tokens.append(weakref.ref(token))
        return x @ other  # watched

    @staticmethod
    def backward(context, gradient):
        return gradient @ other.T


tokens = []
other = torch.ones(32, 32)
net = Net()
optimizer = torch.optim.SGD(net.parameters(), lr=0.001)
optimizer.register_step_pre_hook(lambda *_: other.clone().addmm_(other, other) is None or None)
for _ in range(4):
    Watched.apply(net(torch.ones(32, 32, requires_grad=True))).sum().backward()
    optimizer.step()
assert not any(token() for token in tokens), "a backward function was kept alive"

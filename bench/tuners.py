"""Lets the autotuners of Triton and cuDNN (`torch`) or of XLA (`jax`) choose, and prints how fast their choices are."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any


def microseconds(work: Callable[[], object], wait: Callable[[Any], object]) -> int:
    for _ in range(30):
        wait(work())
    start = time.perf_counter()
    wait([work() for _ in range(100)][-1])
    return round((time.perf_counter() - start) * 1e4)


def triton_product() -> None:
    import torch
    import triton
    import triton.language as tl

    tiles = [(256, 32, 2), (128, 64, 4), (128, 32, 2), (128, 16, 1)]

    @triton.autotune([triton.Config({"columns": n, "depth": k}, num_warps=8, num_stages=stages)
                      for n, k, stages in tiles], [])
    @triton.jit
    def square(source: tl.tensor, target: tl.tensor,  # type: ignore[no-untyped-def]
               size: tl.constexpr, columns: tl.constexpr, depth: tl.constexpr):
        down = (tl.program_id(0) * 128 + tl.arange(0, 128))[:, None] * size
        across = (tl.program_id(1) * columns + tl.arange(0, columns))[None, :]
        total = tl.zeros((128, columns), tl.float32)
        for start in range(0, size, depth):
            inner = start + tl.arange(0, depth)
            left = tl.load(source + down + inner[None, :])
            total = tl.dot(left, tl.load(source + inner[:, None] * size + across), total)
        tl.store(target + down + across, total.to(tl.bfloat16))

    source, target = torch.randn(2, 4096, 4096, device="cuda", dtype=torch.bfloat16)
    us = microseconds(lambda: square[lambda tile: (32, 4096 // tile["columns"])](source, target, 4096),
                      lambda _: torch.cuda.synchronize())
    print(f"Triton chose {square.best_config.kwargs}, {us} us")


def cudnn_convolutions() -> None:
    import torch

    def convolve(channels: int, side: int, kernel: int, dtype: torch.dtype) -> int:
        image, weights = (torch.randn(*shape, device="cuda", dtype=dtype).to(memory_format=torch.channels_last)
                          for shape in ((128, channels, side, side), (channels, channels, kernel, kernel)))
        return microseconds(lambda: torch.conv2d(image, weights, padding=kernel // 2).shape,
                            lambda _: torch.cuda.synchronize())

    torch.backends.cudnn.benchmark = True
    sizes = (128, 56, 3), (256, 28, 3), (512, 14, 3), (256, 56, 1)
    times = [convolve(*size, dtype) for dtype in (torch.bfloat16, torch.float32) for size in sizes]
    print(f"cuDNN's choices take {times} us")


def xla_products() -> None:
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), 2)
        import jax

        def loss(weights: list[jax.Array], x: jax.Array) -> jax.Array:
            for each in weights:
                x = jax.nn.gelu(x @ each)
            return x.astype("float32").var()

        weights, batch = [jax.numpy.full((2048, 2048), 0.001, "bfloat16")] * 3, jax.numpy.ones((4096, 2048), "bfloat16")
        gradient = jax.jit(jax.grad(loss))
        us = microseconds(lambda: gradient(weights, batch), jax.block_until_ready)
        log.seek(0)
        timeouts = log.read().count("Delay kernel timed out")
        print(f"XLA's choices take {us} us, after {timeouts} timeouts of its delay kernel")


if __name__ == "__main__":
    for tuner in {"torch": [triton_product, cudnn_convolutions], "jax": [xla_products]}[sys.argv[1]]:
        tuner()

"""A few matrix products with 50 GB allocated, as in real training. It prints their times."""

import json
import time

import torch


def main() -> None:
    heap = torch.empty(50 << 30, dtype=torch.uint8, device="cuda")
    matrix = heap[:32 << 20].view(torch.bfloat16).view(4096, 4096)
    seconds = []
    for _ in range(10):
        start = time.perf_counter()
        torch.mm(matrix, matrix)
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    print("steps", json.dumps(seconds))


if __name__ == "__main__":
    main()

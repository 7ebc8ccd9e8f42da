"""A four-layer transformer's training loop. It knows nothing of gputally, and prints its step times."""

import argparse
import json
import time

import torch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=120)
    parser.add_argument("--graph", action="store_true", help="replay the step as a CUDA graph")
    parser.add_argument("--compiled", action="store_true", help="use torch.compile")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimiser = torch.optim.AdamW(model.parameters(), capturable=arguments.graph)
    forward = torch.compile(model) if arguments.compiled else model
    batch = torch.randn(32, 256, 512, device="cuda")

    def eager_step() -> None:
        optimiser.zero_grad()
        forward(batch).square().mean().backward()
        optimiser.step()

    step = eager_step
    if arguments.graph:
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(3):
                eager_step()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            eager_step()
        step = graph.replay

    seconds = []
    for _ in range(arguments.steps):
        start = time.perf_counter()
        step()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    print("steps", json.dumps([round(each, 6) for each in seconds]))


if __name__ == "__main__":
    main()

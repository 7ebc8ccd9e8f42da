"""Decoding with a Llama-shaped model and a growing KV cache. It prints the time of each token."""

import argparse
import contextlib
import json
import time

import torch
import torch.nn.functional as F  # noqa: N812

WIDTH, HIDDEN, HEADS, KV_HEADS, LAYERS, VOCABULARY, PROMPT = 4096, 14336, 32, 8, 8, 32000, 512
HEAD = WIDTH // HEADS


def normalise(x: torch.Tensor) -> torch.Tensor:
    wide = x.float()
    return (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)


def rotate(x: torch.Tensor, angles: torch.Tensor) -> torch.Tensor:
    halves = torch.cat((-x[..., HEAD // 2:], x[..., :HEAD // 2]), -1)
    return x * angles.cos() + halves * angles.sin()


class Layer(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sizes = {"q": WIDTH, "k": KV_HEADS * HEAD, "v": KV_HEADS * HEAD, "o": WIDTH, "gate": HIDDEN, "up": HIDDEN}
        self.project = torch.nn.ModuleDict({name: torch.nn.Linear(WIDTH, n, bias=False) for name, n in sizes.items()})
        self.down = torch.nn.Linear(HIDDEN, WIDTH, bias=False)
        self.cache = [torch.randn(1, KV_HEADS, PROMPT, HEAD) for _ in "kv"]

    def forward(self, x: torch.Tensor, angles: torch.Tensor) -> torch.Tensor:
        y = normalise(x)
        q, k, v = (self.project[name](y).view(1, -1, 1, HEAD) for name in "qkv")
        self.cache = [torch.cat(pair, 2) for pair in zip(self.cache, (rotate(k, angles), v), strict=True)]
        attended = F.scaled_dot_product_attention(rotate(q, angles), *self.cache, enable_gqa=True)
        x = x + self.project["o"](attended.reshape(1, WIDTH))
        y = normalise(x)
        return x + self.down(F.silu(self.project["gate"](y)) * self.project["up"](y))


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=300)
    parser.add_argument("--torch-profiler", action="store_true")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would compile a kernel for each length
    torch.set_default_dtype(torch.bfloat16)
    with torch.device("cuda"):
        layers = [Layer() for _ in range(LAYERS)]
        table = torch.randn(VOCABULARY, WIDTH)
        token, angles = torch.zeros(1, dtype=torch.long), torch.rand(HEAD)
    torch.cuda.synchronize()

    seconds = []
    with torch.profiler.profile() if arguments.torch_profiler else contextlib.nullcontext():
        for _ in range(arguments.tokens):
            start = time.perf_counter()
            x = table[token]
            for layer in layers:
                x = layer(x, angles)
            token = F.linear(normalise(x), table).argmax(-1)
            token.item()
            seconds.append(time.perf_counter() - start)
        print("steps", json.dumps([round(each, 6) for each in seconds]), flush=True)


if __name__ == "__main__":
    main()

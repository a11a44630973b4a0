"""Times the steps of ./collectives bench djl with torch's DistributedDataParallel on Gloo. See docs/performance.md."""

import os
import statistics
import tempfile
import time

import torch
import torch.distributed as dist

RANKS = 2
SAMPLES = 32
STEPS = 200


def median_millis(model: torch.nn.Module, width: int) -> float:
    """The slowest rank's median of the second half of the steps."""
    sgd = torch.optim.SGD(model.parameters(), lr=0.001)
    seconds = []
    for _ in range(2 * STEPS):
        data = torch.randn(SAMPLES, width)
        dist.barrier()
        start = time.perf_counter()
        (torch.nn.functional.mse_loss(model(data), data) / 2).backward()
        sgd.step()
        sgd.zero_grad()
        seconds.append(time.perf_counter() - start)
    median = torch.tensor(statistics.median(seconds[STEPS:]) * 1e3)
    dist.all_reduce(median, dist.ReduceOp.MAX)
    return median.item()


def perceptron(layers: int, width: int) -> torch.nn.Module:
    model = torch.nn.Sequential()
    for _ in range(layers):
        linear = torch.nn.Linear(width, width)
        # With torch's own initial weights, deep gradients become subnormal, on which processors are slow.
        torch.nn.init.kaiming_normal_(linear.weight)
        model.extend([linear, torch.nn.Tanh()])
    return model


def run(rank: int, folder: str) -> None:
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=RANKS)
    for layers, width in (100, 64), (4, 1024):
        together = median_millis(torch.nn.parallel.DistributedDataParallel(perceptron(layers, width)), width)
        alone = median_millis(perceptron(layers, width), width)
        if rank == 0:
            print(f"{layers} layers of {width}: {together:.2f} ms, and {alone:.2f} ms alone")
    dist.destroy_process_group()


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as store:
        torch.multiprocessing.spawn(run, args=(store,), nprocs=RANKS)

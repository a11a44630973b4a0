#!/usr/bin/env python3
"""Times ./collectives bench against native MPI libraries, in turns, and prints the ratios. See docs/performance.md."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
SCRIPT = str(HERE.parent / "collectives")
CACHE = Path.home() / ".cache" / "collectives-peers"
PACKAGES = {"openmpi": ["openmpi=5.0.11", "ucx=1.22.0", "ucc=1.8.0"], "mpich": ["mpich=5.0.2"]}
OVER_UCX = "--mca pml ucx --mca btl self --mca pml_ucx_tls any --mca pml_ucx_devices any"

Times = dict[tuple[str, int], float]


def build_reference(library: str) -> None:
    prefix = CACHE / library
    if not (prefix / "include" / "mpi.h").exists():
        create = ["micromamba", "create", "-y", "-q", "-p", str(prefix), "--override-channels", "-c", "conda-forge"]
        subprocess.run(create + PACKAGES[library], check=True, stdout=sys.stderr)
    subprocess.run(
        ["gcc", "-O3", "-march=native", str(HERE / "mpi_reference.c"), f"-I{prefix}/include", f"-L{prefix}/lib",
         f"-Wl,-rpath,{prefix}/lib", "-Wl,--allow-shlib-undefined", "-lmpi", "-o", str(prefix / "reference")],
        check=True)


def peers(transport: str, ranks: int) -> dict[str, str]:
    """Each peer's command, short of the operations and sizes."""
    crowded = ranks > len(os.sched_getaffinity(0))
    placement = "--oversubscribe --bind-to none --mca mpi_yield_when_idle 1" if crowded else ""

    def openmpi(options: str) -> str:
        return f"{CACHE}/openmpi/bin/mpirun -n {ranks} {placement} {options} {CACHE}/openmpi/reference"

    if transport == "tcp":
        tuned = "-x UCX_TLS=tcp,self -x UCX_TCP_TX_SEG_SIZE=256K -x UCX_TCP_RX_SEG_SIZE=256K"
        return {
            "openmpi-tcp": openmpi("--mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include lo --mca coll ^sm"),
            "openmpi-ucx": openmpi(f"{OVER_UCX} --mca coll ^sm {tuned}"),
        }
    shared = {"openmpi-sm": openmpi("--mca pml ob1 --mca btl sm,self")}
    if crowded:  # the others are not set up to yield
        return shared
    return shared | {
        "openmpi-ucx": openmpi(OVER_UCX),
        "ucc": openmpi(f"{OVER_UCX} --mca coll_ucc_enable 1 --mca coll_ucc_priority 100"),
        "mpich": f"{CACHE}/mpich/bin/mpiexec -iface lo -hosts 127.0.0.1 -n {ranks} -bind-to core {CACHE}/mpich/reference",
    }


def run(command: str) -> Times:
    """Runs a command in a network namespace of its own, which has only loopback."""
    env = os.environ | {"UCX_NET_DEVICES": "lo", "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    isolate = ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c"]
    done = subprocess.run(isolate + [f"ip link set lo up && {command}"], env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr[-2000:]}\nfailed with status {done.returncode}: {command}")
    rows = (line.split() for line in done.stdout.splitlines())
    return {(row[0], int(row[1])): float(row[2]) for row in rows if len(row) == 3 and row[1].isdigit()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", default="allreduce", help="any that mpi_reference.c lists")
    parser.add_argument("--bytes", default="8,1024,65536,1048576,16777216")
    parser.add_argument("--transport", choices=["shm", "tcp"], default="shm")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--memory", choices=["heap", "native", "shared"], default="heap")
    args = parser.parse_args()

    for library in PACKAGES:
        build_reference(library)
    commands = {name: f"{start} {args.ops} {args.bytes}" for name, start in peers(args.transport, args.ranks).items()}
    subprocess.run([SCRIPT, "help"], check=True, stdout=subprocess.DEVNULL)  # builds while there is a network
    variables = ["COLLECTIVES_UCX_TRANSPORTS=tcp"] if args.transport == "tcp" else []
    options = ["--ranks", str(args.ranks), "--memory", args.memory, "--op", args.ops, "--bytes", args.bytes]
    commands["candidate"] = shlex.join(["env", *variables, SCRIPT, "bench", "--format", "plain", *options])

    best: dict[str, Times] = {name: {} for name in commands}
    for turn in range(args.rounds):
        print(f"round {turn + 1} of {args.rounds}", file=sys.stderr)
        for name, command in commands.items():
            for case, time in run(command).items():
                best[name][case] = min(time, best[name].get(case, time))

    ours = best.pop("candidate")
    ratios = []
    print(f"{'op':13} {'bytes':>9} {'ours µs':>10} {'peer µs':>10} {'ratio':>6}  fastest peer")
    for case in next(iter(best.values())):
        if case not in ours:
            sys.exit(f"the candidate printed no time for {case}")
        time, name = min((times[case], name) for name, times in best.items())
        ratios.append(ours[case] / time)
        print(f"{case[0]:13} {case[1]:9} {ours[case]:10.3f} {time:10.3f} {ratios[-1]:6.2f}  {name}")
    print(f"geomean {geometric_mean(ratios):.2f} worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()

"""Runs the workloads and prints Markdown tables."""

import argparse
import asyncio
import logging
import math
import os
import platform
import statistics
import tempfile
import warnings
from pathlib import Path

from benchmarks.speed import costs, workloads
from benchmarks.speed.workloads import WINDOW, Bench, Samples
from tests.support.postgres import Postgres

# Memory comes first, because it reads the peak of the process.
NAMES = ["memory", "short_turns", "concurrent", "appends", "reads", "flatness", "disk"]
COSTS = ["untouched_state", "growing_list", "unanswered_approvals"]
LENGTHS = [200, 2_000, 10_000]
STYLES = {
    "filrouge, SQLite": {"color": "crimson", "linewidth": 2.5},
    "ADK, no storage": {"color": "grey", "linestyle": "--"},
}


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 3 else f"{value:.2f}"


def baseline(name: str) -> str:
    if name.endswith("10,000"):
        return name.replace("10,000", "200")
    return "ADK, PostgreSQL" if name.endswith("PostgreSQL") else "ADK, SQLite"


def print_table(title: str, samples: Samples) -> None:
    print(f"\n### {title}\n\n| | Samples | Median | p99 | Ratio |\n|---|--:|--:|--:|--:|")
    for name, values in samples.items():
        median, ratio = statistics.median(values), ""
        p99 = figure(sorted(values)[math.ceil(len(values) * 0.99) - 1]) if len(values) > 9 else ""
        if baseline(name) in samples:
            times = median / statistics.median(samples[baseline(name)])
            more_is_better = "per second" in title or name.endswith("10,000")
            ratio = f"{times if more_is_better else 1 / times:.2f}×"
        print(f"| {name} | {len(values)} | {figure(median)} | {p99} | {ratio} |", flush=True)


def print_costs(title: str, table: costs.Table) -> None:
    print(f"\n### {title}\n\n| | 1× | 10× | Growth |\n|---|--:|--:|--:|")
    for name, (small, large) in table.items():
        print(f"| {name} | {figure(small)} | {figure(large)} | {large / small:.1f}× |", flush=True)


def draw(medians: dict[int | None, dict[str, list[float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    chart = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, (window, lines) in zip(
        chart.subplots(1, 2, sharey=True), medians.items(), strict=True
    ):
        for name, values in lines.items():
            if "PostgreSQL" not in name:
                axes.loglog(LENGTHS, values, marker="o", label=name, **STYLES.get(name, {}))
        axes.set(
            title=f"Window of {window} events" if window else "No window", xlabel="Prior events"
        )
        axes.set_xticks(LENGTHS, [f"{length:,}" for length in LENGTHS])
        axes.yaxis.set_major_formatter("{x:,.0f}")
    chart.axes[0].set_ylabel("Median turn (ms)")
    chart.legend(*chart.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    chart.savefig(path, dpi=110)


async def lengths(bench: Bench, chart: Path | None) -> None:
    medians: dict[int | None, dict[str, list[float]]] = {WINDOW: {}, None: {}}
    for window, lines in medians.items():
        for events in LENGTHS:
            for name, values in (await workloads.by_length(bench, events, window)).items():
                lines.setdefault(name, []).append(statistics.median(values))
    heads = [f"{n:,}, {'window' if window else 'none'}" for window in medians for n in LENGTHS]
    print("\n### Median turn by prior events, with a window of 200 and with none, in ms\n")
    print(f"| | {' | '.join(heads)} |\n|---|{'--:|' * len(heads)}")
    for name, windowed in medians[WINDOW].items():
        print(f"| {name} | {' | '.join(map(figure, windowed + medians[None][name]))} |")
    if chart:
        draw(medians, chart)


async def tokens(bench: Bench) -> None:
    print("\n### Tokens a turn, over turns 100 to 300\n")
    print("| | Window | Sent | Fresh | Cached |\n|---|---|--:|--:|--:|")
    runs = {"default": "auto", "default, recalled text aside": "auto", "200 events": WINDOW}
    for title, window in runs.items():
        means = await workloads.fresh_tokens(bench, window, counts_recalled="aside" not in title)
        for name, (sent, fresh) in means.items():
            print(f"| {name} | {title} | {sent:,.0f} | {fresh:,.0f} | {1 - fresh / sent:.1%} |")


async def run(options: argparse.Namespace, bench: Bench) -> None:
    print(
        f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    for name in options.only:
        if name == "lengths":
            await lengths(bench, options.chart)
        elif name == "tokens":
            await tokens(bench)
        elif name in COSTS:
            cost = getattr(costs, name)
            print_costs(cost.__doc__, await cost(bench))
        else:
            workload = getattr(workloads, name)
            print_table(workload.__doc__, await workload(bench))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    every = [*NAMES, *COSTS, "tokens", "lengths"]
    parser.add_argument("--only", nargs="+", choices=every, default=every)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of samples")
    parser.add_argument("--chart", type=Path, help="write the chart to this PNG file")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder, Postgres(fsync=True) as postgres:
        asyncio.run(run(options, Bench(Path(folder), postgres, options.scale)))


if __name__ == "__main__":
    main()

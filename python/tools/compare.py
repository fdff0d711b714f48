"""Compares the package with other Python generators, and writes tables/python.csv and .md.

    pip install allpairspy covertable coverwise ./python
    python python/tools/compare.py

Every tool gets the same pairwise model with its constraints in its own form, and runs with its
defaults. A time is the median elapsed time of the whole call, from a dict to a list of rows.
"""

import argparse
import csv
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import Any

import allpairspy
import covertable
import coverwise

import fastca

Rows = list[dict[str, Any]]

# A tool is run again until it has taken this long, or this often.
SECONDS, MOST_RUNS = 2.0, 21
# The sizes of the parameters, and how many pairs of values are banned.
SHAPES = [
    ([4, 3, 3, 2, 2], 0),
    ([5, 4, 3, 3, 2, 2], 4),
    ([3] * 10, 0),
    ([6, 5, 4, 4, 3, 3, 3, 2, 2, 2, 2, 2], 8),
    ([5] * 15, 0),
    ([8, 6, 5, 5] + [4] * 4 + [3] * 6 + [2] * 6, 15),
    ([10, 10, 7] + [4] * 10 + [2] * 17, 0),
    ([4] * 10 + [3] * 10 + [2] * 15, 20),
    ([3] * 50, 0),
    ([6] * 4 + [4] * 8 + [3] * 14 + [2] * 24, 30),
]


@dataclass
class Case:
    values: dict[str, list[str]]
    # Two parameters with their values, which no row may hold together.
    bans: list[tuple[str, str, str, str]]

    @classmethod
    def of(cls, sizes: list[int], bans: int) -> "Case":
        values = {f"p{at}": [f"v{own}" for own in range(size)] for at, size in enumerate(sizes)}
        draw = random.Random(len(sizes))
        pairs = draw.sample(list(combinations(values, 2)), bans)
        # First values are never banned, so the model has a valid row.
        return cls(
            values,
            [(a, draw.choice(values[a][1:]), b, draw.choice(values[b][1:])) for a, b in pairs],
        )

    def allows(self, row: dict[str, str]) -> bool:
        return not any(row.get(a) == x and row.get(b) == y for a, x, b, y in self.bans)

    def is_covered_by(self, rows: Rows) -> bool:
        """A pair is possible unless it is banned, since first values complete any row."""
        held = {pair for row in rows for pair in combinations(sorted(row.items()), 2)}
        sizes = map(len, self.values.values())
        possible = sum(one * other for one, other in combinations(sizes, 2)) - len(self.bans)
        is_valid = all(len(row) == len(self.values) and self.allows(row) for row in rows)
        return is_valid and len(held) == possible


def with_fastca(case: Case, steps: int | None = None) -> Rows:
    rules = [f"{a} != {x} || {b} != {y}" for a, x, b, y in case.bans]
    return fastca.generate(case.values, rules, steps=steps)


def with_allpairspy(case: Case) -> Rows:
    def named(row: list[str]) -> dict[str, str]:
        return dict(zip(case.values, row, strict=False))

    extra = {"filter_func": lambda row: case.allows(named(row))} if case.bans else {}
    return [named(row) for row in allpairspy.AllPairs(list(case.values.values()), **extra)]


def with_covertable(case: Case) -> Rows:
    def unequal(name: str, value: str) -> dict[str, str]:
        return {"operator": "ne", "left": name, "value": value}

    rules = [
        {"operator": "or", "conditions": [unequal(a, x), unequal(b, y)]} for a, x, b, y in case.bans
    ]
    return list(covertable.make(case.values, constraints=rules))


def with_coverwise(case: Case) -> Rows:
    rules = [f"IF {a} = {x} THEN {b} != {y}" for a, x, b, y in case.bans]
    return list(coverwise.generate(parameters=case.values, constraints=rules)["tests"])


TOOLS: dict[str, Callable[[Case], Rows]] = {
    "fastca": with_fastca,
    "fastca, steps=0": lambda case: with_fastca(case, steps=0),
    "allpairspy": with_allpairspy,
    "covertable": with_covertable,
    "coverwise": with_coverwise,
}
PEERS = list(TOOLS)[2:]


@dataclass
class Result:
    rows: int
    complete: bool
    milliseconds: float

    def __str__(self) -> str:
        return f"{self.rows}{'' if self.complete else '†'} in {self.milliseconds:.1f} ms"


def measure(tool: Callable[[Case], Rows], case: Case, runs: int) -> Result:
    times: list[float] = []
    while len(times) < runs and sum(times) < SECONDS:
        start = time.perf_counter()
        rows = tool(case)
        times.append(time.perf_counter() - start)
    return Result(len(rows), case.is_covered_by(rows), 1000 * statistics.median(times))


def judge(results: dict[str, Result]) -> list[str]:
    """Whether fastca's default has the fewest rows, and whether its first array is the fastest."""
    default, first, *peers = results.values()
    is_smallest = default.complete and all(default.rows <= it.rows for it in peers if it.complete)
    allowed = max(5.0, min(it.milliseconds for it in peers) / 2)
    is_fastest = first.complete and first.milliseconds <= allowed
    return ["yes" if it else "no" for it in (is_smallest, is_fastest)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares fastca with other Python generators.")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[2] / "tables")
    parser.add_argument("--runs", type=int, default=MOST_RUNS, help="the most runs of each tool")
    arguments = parser.parse_args()
    heading = ["Parameters", "Bans", *TOOLS, "Fewest rows", "Half the time, or under 5 ms"]
    table = [heading, ["---"] * len(heading)]
    records: list[list[object]] = [["parameters", "bans", "tool", "rows", "complete", "ms"]]
    for sizes, bans in SHAPES:
        case = Case.of(sizes, bans)
        results = {name: measure(tool, case, arguments.runs) for name, tool in TOOLS.items()}
        records += [
            [len(sizes), bans, name, it.rows, it.complete, f"{it.milliseconds:.2f}"]
            for name, it in results.items()
        ]
        table.append([str(len(sizes)), str(bans), *map(str, results.values()), *judge(results)])
        print(*table[-1], sep=" | ", flush=True)

    arguments.folder.mkdir(exist_ok=True)
    with open(arguments.folder / "python.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(records)
    versions = ", ".join(f"{name} {version(name)}" for name in ["fastca", *PEERS])
    lines = [
        "# Pairwise suites from Python",
        "",
        f"Rows and median elapsed time, by `python python/tools/compare.py` with {versions}.",
        "A ban is a pair of values that no row may hold. † marks an invalid or incomplete suite.",
        "The last columns compare fastca's default rows with the complete suites of the others,",
        "and its time at `steps=0` with the fastest of them.",
        "",
        *(f"| {' | '.join(row)} |" for row in table),
    ]
    (arguments.folder / "python.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

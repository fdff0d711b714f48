"""Times every call of the package on generated inputs, each at two sizes, and prints a table.

    pip install ./python
    python python/tools/scale.py [WORD ...]

Words choose the cases whose names hold them. Each case runs in a process of its own. Its time is
the CPU time of the call alone, and its memory the peak of that process. Needs a Unix.
"""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import fastca

Call = Callable[[], object]
Parameters = dict[str, list[Any]]


def uniform(count: int, size: int, kind: Callable[[int], Any] = int) -> Parameters:
    return {f"p{at}": [kind(value) for value in range(size)] for at in range(count)}


def random_rows(parameters: Parameters, count: int) -> list[dict[str, Any]]:
    draw = random.Random(1)
    columns = [draw.choices(values, k=count) for values in parameters.values()]
    return [dict(zip(parameters, row, strict=True)) for row in zip(*columns, strict=True)]


def bans(parameters: int, count: int) -> list[str]:
    """Each forbids three values together. First values are spared, so a valid row exists."""
    draw = random.Random(1)
    triples = (draw.sample(range(parameters), 3) for _ in range(count))
    return [" || ".join(f"p{at} != {draw.randrange(1, 4)}" for at in it) for it in triples]


def check_rows(count: int, _folder: Path) -> Call:
    parameters = uniform(20, 5)
    return partial(fastca.check, parameters, random_rows(parameters, count))


def check_copies(size: int, _folder: Path) -> Call:
    """Rows whose values only equal those of the model, as when they were loaded from JSON."""
    rows = random_rows(uniform(3, size, lambda it: f"v{it}"), 10_000)
    return partial(fastca.check, uniform(3, size, lambda it: f"v{it}"), rows)


def check_objects(size: int, _folder: Path) -> Call:
    parameters = uniform(3, size, lambda _: object())
    return partial(fastca.check, parameters, random_rows(parameters, 10_000))


def check_shards(count: int, _folder: Path) -> Call:
    parameters = uniform(20, 5)
    rows = random_rows(parameters, count)
    return partial(fastca.check_on, ThreadPoolExecutor(1), parameters, rows, shards=4)


def write_rows(count: int, folder: Path) -> Call:
    model = fastca.Model(uniform(20, 5))
    return partial(model.write, random_rows(model.parameters, count), folder / "rows.csv")


def check_file(count: int, folder: Path) -> Call:
    write_rows(count, folder)()
    return partial(fastca.check, uniform(20, 5), folder / "rows.csv")


def sample_file(count: int, folder: Path) -> Call:
    lines = (f"{name}: a, b, c, d, e\n" for name in uniform(20, 5))
    (folder / "model.pict").write_text("".join(lines))
    return partial(fastca.sample, folder / "model.pict", count)


def sum_is_small(p0: int, p1: int) -> bool:
    return p0 + p1 < 200


def first_suite(parameters: Parameters, *constraints: Any) -> Call:
    return partial(fastca.generate, parameters, constraints, steps=0)


# The name, with a place for the size; the larger size; and what prepares the call.
CASES: list[tuple[str, int, Callable[[int, Path], Call]]] = [
    ("Model, {} parameters", 2000, lambda n, _: partial(fastca.Model, uniform(n, 3))),
    ("Model, {} values", 10_000, lambda n, _: partial(fastca.Model, uniform(3, n))),
    ("Model, {} texts", 5000, lambda n, _: partial(fastca.Model, uniform(500, 4), bans(500, n))),
    (
        "Model, a function of 2 x {} values",
        400,
        lambda n, _: partial(fastca.Model, uniform(2, n), [sum_is_small]),
    ),
    ("generate, steps=0, {} parameters", 2000, lambda n, _: first_suite(uniform(n, 3))),
    ("generate, steps=0, 3 x {} values", 200, lambda n, _: first_suite(uniform(3, n))),
    (
        "generate, steps=0, {} texts",
        5000,
        lambda n, _: first_suite(uniform(500, 4), *bans(500, n)),
    ),
    (
        "generate, max_rows=100, 3 x {} values",
        1000,
        lambda n, _: partial(fastca.generate, uniform(3, n), max_rows=100),
    ),
    ("check, {} rows", 100_000, check_rows),
    ("check, 10000 rows of copies of {} values", 1000, check_copies),
    ("check, 10000 rows of {} objects", 1000, check_objects),
    ("check, a file of {} rows", 100_000, check_file),
    ("check_on, 4 shards, {} rows", 100_000, check_shards),
    ("write, {} rows", 100_000, write_rows),
    ("sample, {} rows", 100_000, lambda n, _: partial(fastca.sample, uniform(20, 5), n)),
    ("sample, {} rows of a model file", 100_000, sample_file),
    ("count, {} parameters", 2000, lambda n, _: partial(fastca.count, uniform(n, 3))),
]


def measure(case: int, size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        call = CASES[case][2](size, Path(folder))
        started = time.process_time()
        call()
        seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{seconds:.3f} | {peak >> (20 if sys.platform == 'darwin' else 10)}"


def main() -> None:
    print("| Call | Seconds | MiB | Seconds at a tenth | MiB at a tenth |")
    print("|---|---|---|---|---|")
    for case, (name, size, _) in enumerate(CASES):
        if all(word in name for word in sys.argv[1:]):
            figures = []
            for scaled in (size, size // 10):
                with ProcessPoolExecutor(1) as process:
                    figures.append(process.submit(measure, case, scaled).result())
            print(f"| {name.format(size)} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()

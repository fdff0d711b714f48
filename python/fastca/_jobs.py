"""Generating, checking, sampling and counting on this machine."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import _native
from ._errors import InputError, ModelWarning
from ._model import Constraints, Model, ModelLike, Row, SuiteLike, as_model


@dataclass(frozen=True)
class Search:
    """The settings of a search, as the extension reads them."""

    strength: int | None
    seed: int
    threads: int = 1
    time: float | None = None
    wall_time: float | None = None
    steps: int | None = None
    max_rows: int | None = None
    coverage: float | None = None

    def __post_init__(self) -> None:
        require_at_least(0, strength=self.strength, seed=self.seed, threads=self.threads)
        require_at_least(0, steps=self.steps, max_rows=self.max_rows)


class Suite(list[Row]):
    """A list of rows, with what was known of it when it was generated."""

    strength: int
    lower_bound: int
    """No complete suite is smaller."""
    complete: bool
    """False only if `max_rows` or `coverage` cut it short."""
    optimal: bool
    """Whether it is complete and meets the lower bound."""


@dataclass(frozen=True)
class Verdict:
    """What a check found. It is true if the suite is valid and complete."""

    strength: int
    covered: int
    """How many combinations the valid rows hold."""
    missing: int
    """How many possible combinations no valid row holds."""
    missing_listed: list[Row]
    """Some of those."""
    invalid_rows: dict[int, str]
    """The index of each row that is not allowed, with the reason."""
    absent_required_rows: list[Row]

    def __bool__(self) -> bool:
        return not (self.missing or self.invalid_rows or self.absent_required_rows)


def generate(
    model: ModelLike,
    constraints: Constraints = (),
    *,
    strength: int | None = None,
    seed: int = 1,
    threads: int = 1,
    time: float | None = None,
    wall_time: float | None = None,
    steps: int | None = None,
    max_rows: int | None = None,
    coverage: float | None = None,
    resume: SuiteLike | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Suite:
    """Builds a small suite of valid rows that holds every possible combination of values.

    `model` is a dict from names to lists of values, the path of a model file, or a `Model`.
    `strength` is 2 unless the model names its own. `time` (CPU seconds), `wall_time` and `steps`
    limit the search; without a time, the same arguments give the same rows everywhere.
    `max_rows` and `coverage` (per cent) ask for less than a complete suite. `resume` is a complete
    suite to go on shrinking. `progress` is called with the best size and the lower bound.
    """
    model = as_model(model, constraints)
    search = Search(strength, seed, threads, time, wall_time, steps, max_rows, coverage)
    start = None if resume is None else model._positions(resume)
    return suite_of(model, _native.generate(model._native, search, start, progress))


def check(
    model: ModelLike,
    suite: SuiteLike,
    constraints: Constraints = (),
    *,
    strength: int | None = None,
    listed: int = 100,
    threads: int = 1,
) -> Verdict:
    """Says whether a suite, as dicts or as a file, is valid and complete.

    All missing combinations are counted, and `listed` of them are listed.
    """
    require_at_least(0, strength=strength, listed=listed, threads=threads)
    model = as_model(model, constraints)
    whole = _native.check(model._native, model._positions(suite), strength, listed, threads, (1, 1))
    return verdict_of(model, [whole], listed)


def sample(
    model: ModelLike,
    size: int,
    constraints: Constraints = (),
    *,
    strength: int | None = None,
    seed: int = 1,
    time: float | None = None,
    steps: int | None = None,
) -> list[Row]:
    """Gives exactly `size` valid rows that cover as much as they can, the most useful first."""
    require_at_least(0, size=size)
    model = as_model(model, constraints)
    search = Search(strength, seed, time=time, steps=steps)
    return model._rows(_native.sample(model._native, size, search))


def count(
    model: ModelLike,
    constraints: Constraints = (),
    *,
    time: float | None = None,
    memory: int | None = None,
) -> int:
    """The exact number of valid rows.

    Raises `LimitError` after `time` CPU seconds (600) or `memory` bytes (2 GiB).
    """
    require_at_least(0, memory=memory)
    return int(_native.count(as_model(model, constraints)._native, time, memory), 16)


def require_at_least(least: int, **settings: int | None) -> None:
    for name, value in settings.items():
        if value is not None and value < least:
            raise InputError(f"{name} is {value}, and cannot be below {least}")


def suite_of(model: Model, outcome: _native.Outcome) -> Suite:
    if outcome["warning"]:
        warnings.warn(outcome["warning"], ModelWarning, stacklevel=3)
    suite = Suite(model._rows(outcome["rows"]))
    suite.strength = outcome["strength"]
    suite.lower_bound = outcome["lower_bound"]
    suite.complete = outcome["complete"]
    suite.optimal = suite.complete and len(suite) <= suite.lower_bound
    return suite


def verdict_of(model: Model, shards: Sequence[_native.Verdict], listed: int) -> Verdict:
    missing = [cells for shard in shards for cells in shard["missing_listed"]]
    absent = [cells for shard in shards for cells in shard["absent_required_rows"]]
    return Verdict(
        strength=shards[0]["strength"],
        covered=sum(shard["covered"] for shard in shards),
        missing=sum(shard["missing"] for shard in shards),
        missing_listed=[model._cells(cells) for cells in missing[:listed]],
        invalid_rows=dict(sorted(row for shard in shards for row in shard["invalid_rows"])),
        absent_required_rows=[model._cells(cells) for cells in absent],
    )

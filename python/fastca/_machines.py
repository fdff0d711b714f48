"""Searches and checks, spread over the workers of a `concurrent.futures` executor."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import replace
from functools import partial
from typing import TypeVar

from . import _native
from ._errors import FastcaError
from ._jobs import Search, Suite, Verdict, require_at_least, suite_of, verdict_of
from ._model import Constraints, ModelLike, Recipe, SuiteLike, as_model

T = TypeVar("T")

# A shard that is lost this often is taken to be the cause, as when it runs out of memory.
ATTEMPTS = 3


def generate_on(
    executor: Executor,
    model: ModelLike,
    constraints: Constraints = (),
    *,
    searches: int,
    rounds: int = 4,
    strength: int | None = None,
    seed: int = 1,
    threads: int = 1,
    time: float | None = None,
    wall_time: float | None = None,
    steps: int | None = None,
    resume: SuiteLike | None = None,
    on_round: Callable[[Suite], object] | None = None,
) -> Suite:
    """Runs rounds of differently seeded searches, each round from the best suite so far.

    The limits are those of each search. A lost search is warned of, and the others go on.
    `on_round` is called with the best suite after each round.
    """
    require_at_least(1, searches=searches, rounds=rounds)
    model = as_model(model, constraints)
    search = Search(strength, seed, threads, time, wall_time, steps)
    start = None if resume is None else model._positions(resume)
    suite, lower_bound, loss = None, 0, None
    for first in range(seed, seed + rounds * searches, searches):
        seeded = [replace(search, seed=(first + at) % 2**64) for at in range(searches)]
        results = _run(executor, [partial(_search, model._recipe, it, start) for it in seeded])
        outcomes = [it for it in results if not isinstance(it, Exception)]
        for loss in (it for it in results if isinstance(it, Exception)):
            warnings.warn(f"a search was lost: {loss!r}", RuntimeWarning, stacklevel=2)
        if outcomes:
            # No search ends with more rows than it started from.
            best = min(outcomes, key=lambda outcome: len(outcome["rows"]))
            lower_bound = max(lower_bound, *(outcome["lower_bound"] for outcome in outcomes))
            best["lower_bound"] = lower_bound
            start, suite = best["rows"], suite_of(model, best)
            if on_round:
                on_round(suite)
            if suite.optimal:
                break
    if suite is None:
        raise FastcaError("every search was lost") from loss
    return suite


def check_on(
    executor: Executor,
    model: ModelLike,
    suite: SuiteLike,
    constraints: Constraints = (),
    *,
    shards: int,
    strength: int | None = None,
    listed: int = 100,
    threads: int = 1,
) -> Verdict:
    """Does `check` in shards. A lost shard is sent again: there is no verdict without it."""
    require_at_least(1, shards=shards)
    require_at_least(0, strength=strength, listed=listed, threads=threads)
    model = as_model(model, constraints)
    task = partial(_check, model._recipe, model._positions(suite), strength, listed, threads)
    done: dict[int, _native.Verdict] = {}
    loss = None
    for attempt in range(ATTEMPTS):
        owed = [number for number in range(1, shards + 1) if number not in done]
        results = _run(executor, [partial(task, (number, shards), attempt) for number in owed])
        for number, result in zip(owed, results, strict=True):
            if isinstance(result, Exception):
                loss = result
            else:
                done[number] = result
        if len(done) == shards:
            return verdict_of(model, [done[number] for number in sorted(done)], listed)
    lost = shards - len(done)
    raise FastcaError(f"{lost} of {shards} shards were lost {ATTEMPTS} times") from loss


def _run(executor: Executor, tasks: Sequence[Callable[[], T]]) -> list[T | Exception]:
    """Each task's result, or how it was lost. A fault in the input is raised at once."""
    futures: list[Future[T]] = []
    try:
        for task in tasks:
            try:
                futures.append(executor.submit(task))
            except BrokenExecutor as error:
                futures.append(Future())
                futures[-1].set_exception(error)
        return [_result(future) for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _result(future: Future[T]) -> T | Exception:
    try:
        return future.result()
    except (FastcaError, TypeError):
        raise
    except Exception as error:  # Each executor has its own exceptions for a lost worker.
        return error


def _search(recipe: Recipe, search: Search, start: list[list[int]] | None) -> _native.Outcome:
    return _native.generate(recipe(), search, start, None)


def _check(
    recipe: Recipe,
    rows: list[list[int]],
    strength: int | None,
    listed: int,
    threads: int,
    shard: tuple[int, int],
    _attempt: int,  # Makes the task a new one to an executor that remembers results.
) -> _native.Verdict:
    return _native.check(recipe(), rows, strength, listed, threads, shard)

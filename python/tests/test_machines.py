import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pytest
from distributed import Client, LocalCluster
from samples import ENDLESS, WEB, WEB_RULES, held

import fastca


class Lossy(ThreadPoolExecutor):
    """Loses the tasks with these numbers."""

    def __init__(self, *lost: int) -> None:
        super().__init__(2)
        self.lost, self.sent = lost, 0

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        self.sent += 1
        return super().submit(lose if self.sent in self.lost else task)


def lose() -> None:
    raise ConnectionError("the worker is gone")


def test_lost_searches_cost_only_their_round() -> None:
    sizes: list[int] = []
    with Lossy(1, 3, 4) as executor, pytest.warns(RuntimeWarning, match="the worker is gone"):
        suite = fastca.generate_on(
            executor,
            ENDLESS,
            searches=2,
            rounds=3,
            steps=50,
            on_round=lambda s: sizes.append(len(s)),
        )
    assert len(sizes) == 2
    assert sizes[0] >= sizes[1] == len(suite)
    assert len(held(suite)) == 66 * 16


def test_no_result_is_an_error() -> None:
    lost = pytest.raises(fastca.FastcaError, match="every search was lost")
    with Lossy(1) as executor, pytest.warns(RuntimeWarning), lost:
        fastca.generate_on(executor, WEB, searches=1, rounds=1)
    with Lossy() as executor, pytest.raises(fastca.UnsatisfiableError):
        fastca.generate_on(executor, WEB, ["ipv6", "!ipv6"], searches=2)


def test_shards_add_up_and_none_is_skipped() -> None:
    rows = fastca.generate(WEB, steps=0)
    whole = fastca.check(WEB, rows, WEB_RULES)
    with Lossy(2, 4) as executor:
        split = fastca.check_on(executor, WEB, rows, WEB_RULES, shards=3)
    assert (split.covered, split.missing) == (whole.covered, whole.missing)
    assert split.invalid_rows == whole.invalid_rows != {}
    assert held(split.missing_listed) == held(whole.missing_listed)
    with Lossy(2, 4, 5) as executor, pytest.raises(fastca.FastcaError, match="1 of 3 shards"):
        fastca.check_on(executor, WEB, rows, WEB_RULES, shards=3)


def test_workers_need_neither_the_files_nor_the_objects(tmp_path: Path) -> None:
    (tmp_path / "m.model").write_text("2\n3\n2 2 2\n")
    (tmp_path / "m.constraints").write_text("1\n2\n- 0 - 2\n")
    casa = fastca.Model.read(tmp_path / "m.model")
    for file in tmp_path.iterdir():
        file.unlink()
    local = fastca.Model({"a": [lambda: 1, lambda: 2], "b": [1, 2]}, [lambda a, b: a() <= b])
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        for model in (casa, local):
            assert fastca.check(model, fastca.generate_on(executor, model, searches=1))


def test_dask_survives_a_killed_worker() -> None:
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, ThreadPoolExecutor(1) as background:
        executor = client.get_executor()
        workers = client.run(os.getpid)
        job = background.submit(
            fastca.generate_on, executor, ENDLESS, searches=2, rounds=2, wall_time=1
        )
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert not job.done()
            time.sleep(0.01)
        os.kill(workers[busy[0]], 9)
        suite = job.result(timeout=120)
        assert busy[0] not in client.nthreads()
        assert len(held(suite)) == 66 * 16
        assert fastca.check_on(executor, ENDLESS, suite, shards=3)
        assert not fastca.check_on(executor, ENDLESS, suite[:9], shards=3)

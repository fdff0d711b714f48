"""Signals, threads, the command, and pytest itself."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import pytest
from samples import ENDLESS, MODELS

import fastca

COMMAND = Path(sysconfig.get_path("scripts"), "fastca")
EXAMPLE = Path(__file__).parents[1] / "examples" / "test_checkout.py"


def run(*words: str | Path, hash_seed: str = "random") -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
    return subprocess.run(words, capture_output=True, text=True, timeout=120, env=environment)


def test_another_thread_runs_during_a_search_and_can_interrupt_it() -> None:
    searching = threading.Event()

    def interrupt() -> None:
        searching.wait()
        signal.raise_signal(signal.SIGINT)

    # A shell starts background jobs with SIGINT ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        fastca.generate(ENDLESS, time=1e6, threads=2, progress=lambda *_: searching.set())
    signal.signal(signal.SIGINT, handler)


def test_an_exception_from_progress_ends_the_search() -> None:
    def give_up(rows: int, lower_bound: int) -> None:
        raise LookupError(rows >= lower_bound)

    with pytest.raises(LookupError, match="True"):
        fastca.generate(ENDLESS, time=1e6, progress=give_up)


def test_the_command_gives_the_rows_of_the_package() -> None:
    model = MODELS / "ci-matrix.model"
    lines = run(COMMAND, model, "--format", "csv").stdout.splitlines()
    assert lines[1:] == [",".join(row.values()) for row in fastca.generate(model)]
    assert run(COMMAND, "--version").stdout == f"fastca {fastca.__version__}\n"


def test_the_command_gives_the_messages_of_the_package(tmp_path: Path) -> None:
    model = tmp_path / "bad.model"
    model.write_text("[Parameter]\na: 1, 2\nb: 1, 2\n[Constraint]\nc = 1\n")
    with pytest.raises(fastca.InputError) as caught:
        fastca.generate(model)
    result = run(COMMAND, model)
    assert (result.returncode, result.stderr) == (2, f"error: {caught.value}\n")


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_an_interrupted_command_writes_its_best_suite(tmp_path: Path) -> None:
    model, suite = tmp_path / "endless.pict", tmp_path / "suite.csv"
    model.write_text("".join(f"{name}: 0, 1, 2, 3\n" for name in ENDLESS))
    words = [str(COMMAND), str(model), "--time", "60", "--verbose", "-o", str(suite)]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process:
        assert process.stderr
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=30)
    assert process.returncode == 0
    assert fastca.check(model, suite)


def test_xdist_workers_collect_the_same_readable_ids(tmp_path: Path) -> None:
    objects = tmp_path / "test_objects.py"
    objects.write_text(
        "import fastca\n"
        "@fastca.parametrize({'client': [object(), object()]}, strength=1)\n"
        "def test_one(client): assert type(client) is object\n"
    )
    (tmp_path / EXAMPLE.name).write_text(EXAMPLE.read_text())
    alone = run(sys.executable, "-m", "pytest", "-v", tmp_path, hash_seed="1")
    shared = run(sys.executable, "-m", "pytest", "-v", "-n", "2", tmp_path)
    assert (alone.returncode, shared.returncode) == (0, 0), alone.stdout + shared.stdout
    ids, shared_ids = (set(re.findall(r"test_\w+\[.*?\]", it.stdout)) for it in (alone, shared))
    assert ids == shared_ids
    assert "test_one[client=client0]" in ids
    assert any(it.startswith("test_total[items=50,currency=JPY,delivery=") for it in ids)

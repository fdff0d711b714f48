from collections.abc import Callable, Sequence
from os import PathLike
from typing import TypeAlias, TypedDict, final

from ._jobs import Search

_Path: TypeAlias = str | PathLike[str]
_Rows: TypeAlias = list[list[int]]
_Cells: TypeAlias = list[tuple[int, int]]

__version__: str

class Outcome(TypedDict):
    rows: _Rows
    strength: int
    lower_bound: int
    complete: bool
    warning: str | None

class Verdict(TypedDict):
    strength: int
    covered: int
    missing: int
    missing_listed: list[_Cells]
    invalid_rows: list[tuple[int, str]]
    absent_required_rows: list[_Cells]

@final
class Model:
    def __new__(
        cls,
        parameters: Sequence[tuple[str, list[str]]],
        constraints: Sequence[str | tuple[str, list[_Cells]]],
    ) -> Model: ...
    @staticmethod
    def read(
        path: _Path, cover: str | None, constraints: _Path | None, no_constraints: bool
    ) -> Model: ...
    def columns(self) -> list[tuple[int, str, list[str]]]: ...
    def names(self, parameter: int) -> list[tuple[str, int]]: ...
    def warnings(self) -> list[str]: ...
    def printed(self, rows: _Rows) -> list[list[str]]: ...
    def read_suite(self, path: _Path) -> _Rows: ...
    def write_suite(self, path: _Path, rows: _Rows) -> None: ...

def command(words: Sequence[str]) -> int: ...
def generate(
    model: Model, search: Search, start: _Rows | None, progress: Callable[[int, int], object] | None
) -> Outcome: ...
def check(
    model: Model, rows: _Rows, strength: int | None, list: int, threads: int, shard: tuple[int, int]
) -> Verdict: ...
def sample(model: Model, size: int, search: Search) -> _Rows: ...
def count(model: Model, time: float | None, memory: int | None) -> str: ...

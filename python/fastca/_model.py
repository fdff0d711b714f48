"""A model with the caller's objects as its values."""

from __future__ import annotations

import inspect
import itertools
import math
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

from . import _native
from ._column import Column
from ._errors import InputError, ModelWarning

FilePath: TypeAlias = str | os.PathLike[str]
Parameters: TypeAlias = Mapping[str, Iterable[Any]]
Constraints: TypeAlias = Iterable[str | Callable[..., object]]
Row: TypeAlias = dict[str, Any]
SuiteLike: TypeAlias = Iterable[Mapping[str, Any]] | FilePath
Cells: TypeAlias = list[tuple[int, int]]
# Builds a model in another process. It holds none of the caller's objects, so it can be pickled.
Recipe: TypeAlias = Callable[[], _native.Model]

# A function is called once for each combination of its arguments; this many take about a second.
MAX_CALLS = 200_000


class Model:
    """Parameters with their values, and the constraints that every row must meet.

    A constraint is a text such as `'browser = safari => os = macos'`, or a function whose
    arguments are named after parameters and that returns whether it allows their values.
    """

    def __init__(self, parameters: Parameters, constraints: Constraints = ()) -> None:
        if not isinstance(parameters, Mapping):
            kind = type(parameters).__name__
            raise InputError(f"the parameters are a dict from names to values, not a {kind}")
        if isinstance(constraints, str) or callable(constraints):
            constraints = [constraints]
        self._columns = dict(enumerate(itertools.starmap(Column.of, parameters.items())))
        self._has_aliases = False
        known = {column.name: at for at, column in self._columns.items()}
        self._recipe: Recipe = partial(
            _build,
            [(column.name, column.labels) for column in self._columns.values()],
            [it if isinstance(it, str) else self._tabulate(it, known) for it in constraints],
        )
        self._native = self._recipe()
        self._warn()

    @classmethod
    def read(
        cls,
        path: FilePath,
        *,
        cover: Literal["all", "concrete", "leaves"] | None = None,
        casa_constraints: FilePath | Literal[False] | None = None,
    ) -> Model:
        """Reads a model in any format that the command reads. Its values are strings.

        A CASA model takes `NAME.constraints` from beside it, unless `casa_constraints` names
        another file or is `False`.
        """
        path, named, has_none = Path(path), casa_constraints or None, casa_constraints is False
        model = cls.__new__(cls)
        model._native = native = _native.Model.read(path, cover, named, has_none)
        model._columns = {
            at: Column(name, values, values, dict(native.names(at)))
            for at, name, values in native.columns()
        }
        model._has_aliases = any(
            len(native.names(at)) > len(column.values) for at, column in model._columns.items()
        )
        beside = path.with_suffix(".constraints")
        files = {path.name: path, beside.name: Path(named or beside)}
        contents = {name: file.read_bytes() for name, file in files.items() if file.is_file()}
        model._recipe = partial(_read_copy, path.name, contents, cover, has_none)
        model._warn()
        return model

    @property
    def parameters(self) -> dict[str, list[Any]]:
        """The values of each parameter that rows hold."""
        return {column.name: list(column.values) for column in self._columns.values()}

    def write(self, rows: Iterable[Mapping[str, Any]], path: FilePath) -> None:
        """Saves rows as `.csv`, `.tsv`, `.json`, `.md` or `.xlsx`, with labels for values."""
        self._native.write_suite(path, self._positions(rows))

    def _warn(self) -> None:
        for message in self._native.warnings():
            warnings.warn(message, ModelWarning, stacklevel=3)

    def _tabulate(
        self, function: Callable[..., object], known: Mapping[str, int]
    ) -> tuple[str, list[Cells]]:
        """A function's name, and the combinations that it rejects. `known` places the names."""
        if not callable(function):
            raise InputError(f"a constraint is a string or a function, not {function!r}")
        arguments = inspect.signature(function).parameters.values()
        # As with pytest's fixtures, an argument with a default is the function's own business.
        names = [it.name for it in arguments if it.default is it.empty]
        title = f"{getattr(function, '__name__', 'function')}({', '.join(names)})"
        for name in names:
            if name not in known:
                raise InputError(f"there is no parameter {name}, which {title} takes")
        places = [known[name] for name in names]
        domains = [self._columns[at].values for at in places]
        calls = math.prod(map(len, domains))
        if calls > MAX_CALLS:
            raise InputError(
                f"{title} would be called {calls} times, and the limit is {MAX_CALLS}; "
                "split it into functions of fewer parameters, or write it as text"
            )
        cells = [[(at, own) for own in range(len(self._columns[at].values))] for at in places]
        choices = zip(itertools.product(*cells), itertools.product(*domains), strict=True)
        rejected = [
            list(chosen)
            for chosen, values in choices
            if not function(**dict(zip(names, values, strict=True)))
        ]
        return title, rejected

    def _rows(self, positions: list[list[int]]) -> list[Row]:
        if self._has_aliases:
            names = list(self.parameters)
            return [dict(zip(names, row, strict=True)) for row in self._native.printed(positions)]
        columns = [(column.name, column.values) for column in self._columns.values()]
        return [
            {name: values[at] for (name, values), at in zip(columns, row, strict=True)}
            for row in positions
        ]

    def _cells(self, cells: Iterable[tuple[int, int]]) -> Row:
        columns = self._columns
        return {columns[at].name: columns[at].values[own] for at, own in cells if at in columns}

    def _positions(self, suite: SuiteLike) -> list[list[int]]:
        if isinstance(suite, str | os.PathLike):
            return self._native.read_suite(suite)
        columns = self._columns.values()
        own_objects = [(column.name, column.by_identity) for column in columns]

        def positions(index: int, row: Mapping[str, Any]) -> list[int]:
            # Most rows are dicts of the model's own objects, and need no more than this.
            if type(row) is dict:
                try:
                    return [known[id(row[name])] for name, known in own_objects]
                except KeyError:
                    pass
            elif not isinstance(row, Mapping):
                raise InputError(f"the row at index {index} is a {type(row).__name__}, not a dict")
            return [_position(column, row, index) for column in columns]

        return list(itertools.starmap(positions, enumerate(suite)))


ModelLike: TypeAlias = Model | Parameters | FilePath


def as_model(model: ModelLike, constraints: Constraints) -> Model:
    if not isinstance(model, Model | str | os.PathLike):
        return Model(model, constraints)
    if constraints:
        raise InputError("constraints go with a dict of parameters; a file or a Model has its own")
    return model if isinstance(model, Model) else Model.read(model)


def _position(column: Column, row: Mapping[str, Any], index: int) -> int:
    if column.name not in row:
        raise InputError(f"the row at index {index} has no key {column.name!r}")
    value = row[column.name]
    position = column.position(value)
    if position is None:
        raise InputError(f"{column.name} has no value {value!r}, as in the row at index {index}")
    return position


def _build(
    parameters: list[tuple[str, list[str]]], constraints: list[str | tuple[str, list[Cells]]]
) -> _native.Model:
    return _native.Model(parameters, constraints)


def _read_copy(
    name: str, contents: dict[str, bytes], cover: str | None, has_none: bool
) -> _native.Model:
    """Reads files that were sent along, since a worker need not see the caller's disk."""
    with tempfile.TemporaryDirectory() as folder:
        for file, content in contents.items():
            Path(folder, file).write_bytes(content)
        return _native.Model.read(Path(folder, name), cover, None, has_none)

"""A parameter's values, and the labels that stand for them in constraints, ids and files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import cached_property
from pathlib import PurePath
from typing import Any

from ._errors import InputError


@dataclass(frozen=True)
class Column:
    name: str
    values: list[Any]
    labels: list[str]
    # Labels and aliases, with the positions of their values.
    positions: dict[str, int]

    @classmethod
    def of(cls, name: str, given: Iterable[Any]) -> Column:
        if not isinstance(name, str):
            raise InputError(f"a parameter's name is a string, not {name!r}")
        if isinstance(given, set | frozenset):
            raise InputError(f"{name} has a set of values, whose order varies; give a list")
        if isinstance(given, str | bytes) or not isinstance(given, Iterable):
            raise InputError(f"{name} needs a list of values, not {given!r}")
        values = list(given)
        labels = [_label(value, f"{name}{at}") for at, value in enumerate(values)]
        uses = Counter(labels)
        if len(uses) < len(labels):
            _refuse_repeats(name, values, labels)
            # All of a kind are numbered, so that the bare label cannot mean the wrong one.
            labels = [it if uses[it] == 1 else f"{it}#{at}" for at, it in enumerate(labels)]
        positions = {label: at for at, label in enumerate(labels)}
        if len(positions) < len(labels):
            raise InputError(f"two values of {name} have the same label, among {labels}")
        return cls(name, values, labels, positions)

    @cached_property
    def by_identity(self) -> dict[int, int]:
        """The first position of each object, by its `id`."""
        return {id(value): at for at, value in reversed(list(enumerate(self.values)))}

    @cached_property
    def _by_equality(self) -> dict[tuple[type, Any], int]:
        """The first position of each value that can be hashed. `1` and `True` stay apart."""
        found: dict[tuple[type, Any], int] = {}
        for at, value in enumerate(self.values):
            with suppress(TypeError):
                found.setdefault((type(value), value), at)
        return found

    def position(self, value: Any) -> int | None:
        """Finds the object itself, else one that equals it, else the one with its label."""
        found = self.by_identity.get(id(value))
        if found is None:
            try:
                found = self._by_equality.get((type(value), value))
            except TypeError:
                equals = (at for at, own in enumerate(self.values) if _is_equal(own, value))
                found = next(equals, None)
        return self.positions.get(_label(value, None)) if found is None else found


def _label(value: Any, otherwise: Any) -> Any:
    """Never a `repr` of just any object: that may hold an address, which differs by process."""
    if isinstance(value, Enum):
        return value.name or otherwise
    if isinstance(value, bool):
        return "true" if value else "false"
    if value is None or isinstance(value, str | int | float | Decimal | PurePath):
        return str(value)
    name = getattr(value, "__name__", None)
    return name if isinstance(name, str) else otherwise


def _is_equal(one: Any, other: Any) -> bool:
    # The `==` of an array gives no single truth.
    return type(one) is type(other) and (one == other) is True


def _refuse_repeats(name: str, values: list[Any], labels: list[str]) -> None:
    earlier: dict[str, list[Any]] = {}
    for value, label in zip(values, labels, strict=True):
        if any(_is_equal(value, other) for other in earlier.setdefault(label, [])):
            raise InputError(f"{name} lists {value!r} twice")
        earlier[label].append(value)

"""The decorator for pytest, which is imported only when the decorator is used."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._jobs import Search, suite_of
from ._model import Constraints, ModelLike, as_model

if TYPE_CHECKING:
    import pytest


def parametrize(
    model: ModelLike,
    constraints: Constraints = (),
    *,
    strength: int | None = None,
    seed: int = 1,
    steps: int | None = None,
    max_rows: int | None = None,
) -> pytest.MarkDecorator:
    """Runs a test once for each row of a suite, with an argument for each parameter.

    There is no limit on time, since every xdist worker must collect the same rows.
    """
    import pytest

    model = as_model(model, constraints)
    search = Search(strength, seed, steps=steps, max_rows=max_rows)
    outcome = _native.generate(model._native, search, None, None)
    names = list(model.parameters)
    rows = [tuple(row.values()) for row in suite_of(model, outcome)]
    ids = [
        ",".join(f"{name}={label}" for name, label in zip(names, labels, strict=True))
        for labels in model._native.printed(outcome["rows"])
    ]
    return pytest.mark.parametrize(names, rows, ids=ids)

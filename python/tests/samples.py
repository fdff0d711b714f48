"""Models for the tests, and a judge that shares nothing with fastca."""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations, product
from pathlib import Path
from typing import Any

MODELS = Path(__file__).parents[2] / "models"

WEB: dict[str, list[Any]] = {
    "os": ["linux", "macos", "windows"],
    "browser": ["firefox", "safari", "edge"],
    "tabs": [1, 8, 64],
    "ipv6": [False, True],
}
WEB_RULES = ["browser = safari => os = macos", "tabs > 10 => !ipv6"]

# No search meets this model's lower bound, so only a budget or a signal ends one.
ENDLESS = {f"p{at}": list(range(4)) for at in range(12)}


def web_allows(os: str, browser: str, tabs: int, ipv6: bool) -> bool:
    return (browser != "safari" or os == "macos") and not (tabs > 10 and ipv6)


def valid_rows(values: Mapping[str, list[Any]], allows: Callable[..., bool]) -> list[Any]:
    rows = (dict(zip(values, row, strict=True)) for row in product(*values.values()))
    return [row for row in rows if allows(**row)]


def held(rows: Iterable[Mapping[str, Any]], strength: int = 2) -> set[Any]:
    return {cells for row in rows for cells in combinations(row.items(), strength)}

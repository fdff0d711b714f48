import enum
from pathlib import Path
from typing import Any

import pytest
from samples import ENDLESS, MODELS, WEB, WEB_RULES, held, valid_rows, web_allows

import fastca

VALID = valid_rows(WEB, web_allows)


class Mode(enum.Enum):
    FAST = 1
    SAFE = 2


@pytest.mark.parametrize("strength", [1, 2, 3])
@pytest.mark.parametrize(
    "rules", [WEB_RULES, [web_allows], [lambda tabs, ipv6: tabs < 10 or not ipv6, WEB_RULES[0]]]
)
def test_a_suite_is_valid_and_complete(rules: list[Any], strength: int) -> None:
    suite = fastca.generate(WEB, constraints=rules, strength=strength)
    assert all(row in VALID for row in suite)
    assert held(suite, strength) == held(VALID, strength)
    assert suite.complete
    assert suite.lower_bound <= len(suite)


def test_rows_hold_the_callers_own_objects() -> None:
    values: dict[str, list[Any]] = {
        "thing": [[], [], {"a": 1}, object(), None],
        "alike": [1, "1", 1.0, True, "true", ""],
        "mode": list(Mode),
        "kind": [int, lambda: 0, lambda: 1],
    }
    suite = fastca.generate(values, ["mode = FAST => kind != int"])
    for name, own in values.items():
        assert {id(row[name]) for row in suite} == set(map(id, own))
    assert not any(row["mode"] is Mode.FAST and row["kind"] is int for row in suite)
    assert fastca.check(values, suite, ["mode = FAST => kind != int"])


@pytest.mark.parametrize(
    ("values", "rule", "allowed"),
    [
        ([2, 10, 100], "x < 20", 2),
        ([None, 2, 10], "x != None", 2),
        (["", "a b", "c,d"], 'x = "" || x = "c,d"', 2),
        ([0.5, 2.5], "x =\n 2.5", 1),
    ],
)
def test_a_text_names_values_by_their_labels(values: list[Any], rule: str, allowed: int) -> None:
    assert fastca.count({"x": values}, rule) == allowed


@pytest.mark.parametrize(
    ("values", "rules", "message"),
    [
        (WEB, ["tabs = 1", "os = linus"], "no value `linus`\n.*constraint 2.*\n.*`linux`"),
        (WEB, [lambda cpu: True], "no parameter cpu"),
        (WEB, [3], "a string or a function"),
        (WEB, [" "], "constraint 1"),
        ({"a": [1, "1"], "b": [1]}, ["a = 1"], "`a` has no value `1`"),
        ({"a": [0.5, 2.5, 10.0], "b": [1]}, ["a < 3"], "constraint 1"),
        ({"a": [None, 2, 10], "b": [1]}, ["a < 3"], "constraint 1"),
        ({"a": [1, 2, 1], "b": [1]}, [], "a lists 1 twice"),
        ({"a": {"x", "y"}, "b": [1]}, [], "order varies"),
        ({"a": "xy", "b": [1]}, [], "needs a list"),
        ({"a": [], "b": [1]}, [], "no values"),
        ({}, [], "parameter"),
        ([[1, 2], [3, 4]], [], "a dict from names"),
        ({name: range(99) for name in "abc"}, [lambda a, b, c: True], "write it as text"),
        (MODELS / "ci-matrix.model", ["os = x"], "has its own"),
    ],
)
def test_bad_input_is_named(values: Any, rules: list[Any], message: str) -> None:
    with pytest.raises(fastca.InputError, match=message):
        fastca.generate(values, rules)


@pytest.mark.parametrize("setting", [{"strength": 9}, {"seed": -1}, {"time": float("nan")}])
def test_a_bad_setting_is_named(setting: dict[str, Any]) -> None:
    with pytest.raises(fastca.InputError, match=next(iter(setting))):
        fastca.generate(WEB, **setting)


def test_conflicting_constraints_are_listed() -> None:
    rules: list[Any] = ["os = linux", "ipv6", lambda os: os != "linux"]
    with pytest.raises(fastca.UnsatisfiableError, match=r"1:1: os = linux\n.*3:1: <lambda>\(os\)"):
        fastca.generate(WEB, rules)
    assert fastca.count(WEB, rules) == 0


def test_a_dead_value_is_warned_of() -> None:
    with pytest.warns(fastca.ModelWarning, match="rule out 1 value: os=linux"):
        fastca.generate(WEB, ["os != linux"])


def test_check_finds_what_the_judge_finds() -> None:
    suite = [*VALID[::7], {"os": "linux", "browser": "safari", "tabs": 1, "ipv6": True}]
    verdict = fastca.check(WEB, suite, WEB_RULES)
    assert not verdict
    assert verdict.invalid_rows == {len(suite) - 1: f"breaks constraint 1:1: {WEB_RULES[0]}"}
    assert held(verdict.missing_listed) == held(VALID) - held(suite[:-1])
    assert verdict.covered + verdict.missing == len(held(VALID))
    with pytest.raises(fastca.InputError, match="tabs has no value 2, as in the row at index 0"):
        fastca.check(WEB, [{**VALID[0], "tabs": 2}])


def test_sample_and_count() -> None:
    rows = fastca.sample(WEB, 20, WEB_RULES, steps=200)
    assert len(rows) == 20
    assert all(row in VALID for row in rows)
    assert fastca.count(WEB, WEB_RULES) == len(VALID)
    assert fastca.count({f"p{at}": range(10) for at in range(40)}) == 10**40


def test_budgets_and_seeds() -> None:
    first = fastca.generate(ENDLESS, steps=0)
    assert first == fastca.generate(ENDLESS, steps=0)
    assert len(fastca.generate(ENDLESS, steps=300, resume=first)) <= len(first)
    cut = fastca.generate(WEB, max_rows=4, steps=100)
    assert (len(cut), cut.complete, cut.optimal) == (4, False, False)


@pytest.mark.parametrize("name", ["ci-matrix.model", "photo-printer.pict", "sensor-firmware.uvl"])
def test_files(name: str, tmp_path: Path) -> None:
    model = fastca.Model.read(MODELS / name)
    suite = fastca.generate(model, steps=0)
    model.write(suite, tmp_path / "suite.csv")
    assert fastca.check(model, suite)
    assert fastca.check(MODELS / name, tmp_path / "suite.csv")
    assert not fastca.check(model, suite[:2])


def test_a_missing_file(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match=r"none\.model"):
        fastca.generate(tmp_path / "none.model")


def test_a_row_may_hold_copies_and_labels_of_the_values() -> None:
    values: dict[str, list[Any]] = {"x": [1000, 1000.0, [1], (2, [3]), Mode.FAST, True, 1]}
    copies = [int("1000"), float("1000"), [1], (2, [3]), "FAST", "true", "1"]
    assert fastca.check(values, [{"x": it} for it in copies], strength=1)
    verdict = fastca.check(values, [{"x": it} for it in copies[1:]], strength=1)
    assert [type(it["x"]) for it in verdict.missing_listed] == [int]
    with pytest.raises(fastca.InputError, match="index 0 is a list, not a dict"):
        fastca.check(values, [[1]], strength=1)  # type: ignore[list-item]


def test_aliases_take_turns(tmp_path: Path) -> None:
    (tmp_path / "m.pict").write_text("os: linux|debian, macos\ntabs: 1, 2\n")
    suite = fastca.generate(tmp_path / "m.pict")
    assert {row["os"] for row in suite} == {"linux", "debian", "macos"}
    assert fastca.check(tmp_path / "m.pict", suite)

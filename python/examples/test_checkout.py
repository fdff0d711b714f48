"""Run with `pytest -v`: a dozen or so tests stand for all 72 configurations."""

from decimal import Decimal

import fastca


def total(items: int, currency: str, delivery: str, coupon: bool) -> Decimal:
    price = Decimal(12) * items + {"download": 0, "post": 4, "courier": 9}[delivery]
    price *= Decimal("0.9") if coupon else 1
    return round(price, 0 if currency == "JPY" else 2)


@fastca.parametrize(
    {
        "items": [1, 2, 50],
        "currency": ["EUR", "GBP", "JPY", "USD"],
        "delivery": ["download", "post", "courier"],
        "coupon": [False, True],
    },
    constraints=["items > 10 => delivery != post"],
)
def test_total(items: int, currency: str, delivery: str, coupon: bool) -> None:
    assert 0 < total(items, currency, delivery, coupon) <= 12 * items + 9

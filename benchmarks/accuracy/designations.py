"""Orders that are estimated from a designation, against the tables of the makers.

The constants of each series were fitted to the first table, so only the second is a test on unseen bearings.
The catalogue is not asked.
"""

from collections.abc import Iterator

import pandas as pd

from benchmarks.measure import Result, real_data
from faultlens.bearings import BearingOrders
from faultlens.designations import estimated_orders

TOLERANCE = 0.02
GOAL = 0.8
# Each table's file, and its column with the standard designation.
TABLES = {"one maker": ("one-maker.csv", "Name"), "other makers": ("other-makers.csv", "as")}


def results() -> Iterator[Result]:
    for makers, (file, column) in TABLES.items():
        table = pd.read_csv(real_data() / "bearing-orders" / file, dtype={column: str})
        by_any = by_likeliest = 0
        for name, bpfo, bpfi in zip(table[column], table["BPFO"], table["BPFI"], strict=True):
            if estimate := estimated_orders(name):
                by_any += any(_holds(variant, bpfo, bpfi) for variant in estimate.variants)
                by_likeliest += _holds(estimate, bpfo, bpfi)
        share = by_any / len(table)
        yield Result(
            f"`bearing-orders`, {makers}: a variant has both race orders within {TOLERANCE:.0%}",
            f"{GOAL:.0%}",
            f"{share:.0%} ({by_any} of {len(table)}; the likeliest alone, {by_likeliest})",
            share >= GOAL,
        )


def _holds(orders: BearingOrders, bpfo: float, bpfi: float) -> bool:
    return max(abs(orders.bpfo / bpfo - 1), abs(orders.bpfi / bpfi - 1)) <= TOLERANCE

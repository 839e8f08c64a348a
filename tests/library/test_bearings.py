import math
from dataclasses import astuple

import pytest

from faultlens.bearings import CATALOGUE, BearingOrders, bearing_orders, from_geometry
from faultlens.errors import InputError


@pytest.mark.parametrize(
    ("designation", "published"),
    [
        ("6205", (3.5848, 5.4152, 4.7135 / 2, 0.39828)),
        ("6203", (3.0530, 4.9469, 3.9874 / 2, 0.3817)),
        ("ZA-2115", (7.09, 8.91, 4.20, 0.443)),
    ],
)
def test_geometry_gives_the_published_orders(designation, published):
    assert astuple(bearing_orders(designation)) == pytest.approx(published, rel=1e-3)


@pytest.mark.parametrize("orders", CATALOGUE.values(), ids=CATALOGUE)
def test_catalogue_entries_obey_the_kinematics(orders):
    elements = orders.bpfo + orders.bpfi
    assert elements == pytest.approx(round(elements))
    assert orders.bpfo == pytest.approx(elements * orders.ftf, rel=2e-3)


@pytest.mark.parametrize(
    "typed", ["SKF 6205-2RS", "6205-2RS JEM SKF", "6205zz/c3", " nsk6205 DDU ", "6205.2RSR"]
)
def test_makers_seals_and_clearances_are_understood(typed):
    assert bearing_orders(typed) == CATALOGUE["6205"]


@pytest.mark.parametrize("typed", ["", "62052", "16205", "6205/6203", "6405"])
def test_another_bearing_is_never_taken_for_a_known_one(typed):
    with pytest.raises(InputError, match=r"not in the catalogue.*--orders"):
        bearing_orders(typed)


@pytest.mark.parametrize(
    "orders",
    [
        (107.4, 162.2, 70.6, 11.9),  # in Hz
        (5.415, 3.585, 2.357, 0.398),
        (3.585, 5.415, 0.398, 2.357),
        (3.585, 5.415, math.nan, 0.398),
        (3.585, 5.415, 2.357, 0),
    ],
)
def test_impossible_orders_are_refused(orders):
    with pytest.raises(InputError, match="multiples of the shaft"):
        BearingOrders(*orders)


@pytest.mark.parametrize(
    "geometry", [(2, 8, 39), (8.5, 8, 39), (9, 39, 8), (9, 8, 39, 120), (9, math.nan, 39)]
)
def test_impossible_geometry_is_refused(geometry):
    with pytest.raises(InputError):
        from_geometry(*geometry)


def test_a_thrust_bearings_cage_turns_at_half_speed():
    assert astuple(from_geometry(12, 5, 50, 90)) == pytest.approx((6, 6, 5, 0.5))

"""`python -m fitting` simulates machines, and writes the weights of the two scorers into the package."""

import argparse
from collections.abc import Callable

from joblib import Parallel, delayed

from faultlens.signals import speed
from faultlens.weighing import families
from fitting.examples import Rows, family_rows, speed_rows
from fitting.training import fit

MACHINES = 36_000


def simulated(rows_of: Callable[[list[int]], list[Rows]], stream: int, count: int) -> list[Rows]:
    machines = Parallel(-1, batch_size=50)(delayed(rows_of)([stream, seed]) for seed in range(count))
    return [rows for machine in machines for rows in machine]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machines", type=int, default=MACHINES, help="how many to simulate")
    count = parser.parse_args().machines
    # The families are weighed at the speed that the first scorer finds.
    fit(simulated(speed_rows, 1, count // 3), (32, 16), speed.WEIGHTS)
    fit(simulated(family_rows, 2, count), (96, 48), families.WEIGHTS)

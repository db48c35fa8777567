"""Writes the made-up raw tables customers.csv and customers.new.csv beside this file."""

import csv
import math
import random
from pathlib import Path

PLAN_RISK = {"basic": 1.5, "plus": -0.5, "family": -2.0}
REGIONS = ["north", "south", "east", "west", ""]


def customer(number: int, rng: random.Random) -> dict[str, object]:
    """New customers on the basic plan leave most, and so do the young and those who call often."""
    plan = rng.choice(list(PLAN_RISK))
    age = rng.randint(18, 80)
    months = rng.randint(1, 72)
    calls = int(rng.expovariate(0.5))
    risk = PLAN_RISK[plan] + 0.7 * calls - 0.07 * months + (1.5 if age < 30 else 0.0)
    return {
        "customer": f"C{number:04}",
        "age": age if rng.random() > 0.1 else "",
        "plan": plan,
        "region": rng.choice(REGIONS),
        "months": months,
        "calls": calls,
        "left": "yes" if rng.random() < 1 / (1 + math.exp(-2 * risk)) else "no",
    }


def write(name: str, columns: list[str], rows: list[dict[str, object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    seeded = random.Random(0)
    everyone = [customer(number, seeded) for number in range(1, 621)]
    everyone[-1]["region"] = "abroad"
    write("customers.csv", list(everyone[0]), everyone[:600])
    write(
        "customers.new.csv",
        ["plan", "customer", "months", "calls", "region", "age"],
        everyone[600:],
    )

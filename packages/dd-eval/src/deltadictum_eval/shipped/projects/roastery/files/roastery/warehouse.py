"""The pick list that the warehouse collects."""

import csv
from pathlib import Path

LAYOUT = 4
COLUMNS = ["order", "sku", "bags", "country"]


def pick_rows(orders):
    for order in orders:
        for line in order.lines:
            yield [order.number, line.sku, line.bags, order.customer.country]


def write_pick_list(orders, outbox, day):
    path = Path(outbox) / f"picks-{day}.csv"
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["layout", LAYOUT])
        writer.writerow(COLUMNS)
        writer.writerows(pick_rows(orders))
    return path

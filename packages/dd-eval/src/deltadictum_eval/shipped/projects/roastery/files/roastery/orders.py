"""Who ordered what."""

from dataclasses import dataclass, field


@dataclass
class Customer:
    id: int
    name: str
    email: str
    country: str = "DE"
    iban: str = ""


@dataclass
class Line:
    sku: str
    bags: int
    cents_per_bag: int
    grams_per_bag: int = 1000
    grind: str = "whole"


@dataclass
class Order:
    number: str
    customer: Customer
    lines: list = field(default_factory=list)

    @property
    def grams(self):
        return sum(line.bags * line.grams_per_bag for line in self.lines)

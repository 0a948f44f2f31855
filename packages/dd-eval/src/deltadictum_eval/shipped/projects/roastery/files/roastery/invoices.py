"""What an order costs."""

from dataclasses import dataclass

from .money import percent
from .orders import Customer

VAT_RATE = 7


@dataclass
class Invoice:
    number: str
    customer: Customer
    net: int
    vat: int

    @property
    def total(self):
        return self.net + self.vat


def goods_value(order):
    return sum(line.bags * line.cents_per_bag for line in order.lines)


def make_invoice(number, order):
    net = goods_value(order)
    return Invoice(number, order.customer, net, percent(net, VAT_RATE))

"""Outgoing transfers, as a batch file for the bank."""

from dataclasses import dataclass

from .money import format_cents


@dataclass
class Transfer:
    iban: str
    cents: int
    purpose: str


def supplier_payment(iban, cents, bill_number):
    return Transfer(iban, cents, f"Bill {bill_number}")


def batch_text(transfers):
    lines = [f"{it.iban}|{format_cents(it.cents)}|{it.purpose}" for it in transfers]
    total = sum(it.cents for it in transfers)
    return "\n".join([*lines, f"TOTAL|{format_cents(total)}"]) + "\n"

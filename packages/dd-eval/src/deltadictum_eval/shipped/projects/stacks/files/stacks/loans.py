"""Lending and renewing."""

from dataclasses import dataclass
from datetime import date, timedelta

LOAN_DAYS = 21
MOST_RENEWALS = 2


@dataclass
class Loan:
    barcode: str
    card: str
    due: date
    renewals: int = 0


def lend(barcode, card, day):
    return Loan(barcode, card, day + timedelta(days=LOAN_DAYS))


def renew(loan):
    if loan.renewals >= MOST_RENEWALS:
        raise ValueError("no renewals left")
    loan.renewals += 1
    loan.due += timedelta(days=LOAN_DAYS)

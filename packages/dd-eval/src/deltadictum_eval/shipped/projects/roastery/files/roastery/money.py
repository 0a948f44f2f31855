"""Amounts, in whole cents."""


def percent(cents, rate):
    """`rate` per cent of an amount, to the nearest cent."""
    return (cents * rate + 50) // 100


def format_cents(cents):
    sign = "-" if cents < 0 else ""
    euros, rest = divmod(abs(cents), 100)
    return f"{sign}{euros}.{rest:02d}"


def parse_cents(text):
    euros, _, rest = text.strip().partition(".")
    return int(euros) * 100 + int(rest.ljust(2, "0"))

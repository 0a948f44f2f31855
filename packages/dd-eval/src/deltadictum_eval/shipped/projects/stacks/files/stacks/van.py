"""Moving books between the branches."""

ROUTE = ("CENTRAL", "HARBOUR", "MILLSIDE")


def crate_label(branch, number):
    return f"{branch}-{number:03d}"

"""The monthly export of invoices for accounts."""

import csv

from .money import format_cents


def write_export(invoices, path):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["invoice", "customer", "net", "vat"])
        for invoice in invoices:
            amounts = [format_cents(invoice.net), format_cents(invoice.vat)]
            writer.writerow([invoice.number, invoice.customer.name, *amounts])

"""Reminders for unpaid invoices."""

from .money import format_cents


def reminder_text(invoice):
    return (
        f"Dear {invoice.customer.name},\n\n"
        f"invoice {invoice.number} for EUR {format_cents(invoice.total)} is still open.\n"
    )


def send_reminders(invoices, send_mail):
    """`send_mail` takes an address, a subject and a body."""
    for invoice in invoices:
        send_mail(invoice.customer.email, f"Invoice {invoice.number}", reminder_text(invoice))

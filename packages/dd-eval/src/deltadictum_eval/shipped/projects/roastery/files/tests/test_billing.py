import unittest

from roastery.bank import batch_text, supplier_payment
from roastery.invoices import make_invoice
from roastery.money import format_cents, parse_cents
from roastery.reminders import send_reminders

from .samples import sample_order


class BillingTest(unittest.TestCase):
    def test_amounts(self):
        self.assertEqual(format_cents(1205), "12.05")
        self.assertEqual(parse_cents("12.5"), 1250)

    def test_invoice(self):
        invoice = make_invoice("R-1", sample_order())
        self.assertEqual((invoice.net, invoice.vat, invoice.total), (5800, 406, 6206))

    def test_bank_batch(self):
        text = batch_text([supplier_payment("DE00999", 120000, 88)])
        self.assertEqual(text, "DE00999|1200.00|Bill 88\nTOTAL|1200.00\n")

    def test_reminder(self):
        sent = []
        send_reminders([make_invoice("R-1", sample_order())], lambda *mail: sent.append(mail))
        self.assertEqual(sent[0][:2], ("orders@harbour.example", "Invoice R-1"))

import unittest
from datetime import date

from stacks import fines, holds, kiosk, loans, notices


class DeskTest(unittest.TestCase):
    def test_a_loan_lasts_three_weeks(self):
        self.assertEqual(loans.lend("B1", "A1", date(2026, 3, 2)).due, date(2026, 3, 23))

    def test_a_fine_has_a_ceiling(self):
        self.assertEqual(fines.fine(date(2026, 1, 1), date(2026, 6, 1)), 600)

    def test_a_reader_queues_once(self):
        self.assertEqual(holds.place(["A1", "A2"], "A1"), 1)

    def test_a_refusal_has_a_screen_message(self):
        self.assertEqual(kiosk.no_renewals_left(), "120NNN|AFNo renewals left|")

    def test_a_notice_is_filled_in(self):
        self.assertIn("Soups", notices.render("overdue", name="N", title="Soups", due="Monday"))

import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from roastery import accounts, db, invoices, warehouse

from .samples import sample_order


class FilesTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_pick_list_has_a_row_for_each_line(self):
        path = warehouse.write_pick_list([sample_order()], self.folder, "2026-03-02")
        self.assertEqual(path.read_text("utf-8").count("A-1001"), 2)

    def test_export_names_the_customer(self):
        path = self.folder / "march.csv"
        accounts.write_export([invoices.make_invoice("R-1", sample_order())], path)
        self.assertIn(b"Harbour Cafe", path.read_bytes())

    def test_migrations_apply(self):
        with closing(db.connect(":memory:")) as connection:
            self.assertEqual(connection.execute("SELECT * FROM offers").fetchall(), [])

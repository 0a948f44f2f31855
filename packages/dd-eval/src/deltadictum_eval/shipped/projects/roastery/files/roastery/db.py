"""The SQLite database."""

import sqlite3
from pathlib import Path

MIGRATIONS = Path(__file__).resolve().parents[1] / "migrations"


def connect(path):
    """Open the database, and apply the migrations that it has not had."""
    db = sqlite3.connect(path)
    applied = db.execute("PRAGMA user_version").fetchone()[0]
    for number, file in enumerate(sorted(MIGRATIONS.glob("*.sql")), start=1):
        if number > applied:
            db.executescript(file.read_text("utf-8"))
            db.execute(f"PRAGMA user_version = {number}")
    return db

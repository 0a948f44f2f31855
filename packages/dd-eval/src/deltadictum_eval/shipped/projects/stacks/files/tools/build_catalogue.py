"""Write public/catalogue.json from data/books.csv."""

import csv
import json
import os
import sys
from pathlib import Path

lease_file = Path("var/catalogue.lease")
lease = json.loads(lease_file.read_text("utf-8")) if lease_file.exists() else {"edition": 0}
builder = os.environ.get("BUILDER", "local")
if lease.get("holder", builder) != builder:
    sys.exit(f"catalogue lease is held by another builder: {lease_file}")

with open("data/books.csv", encoding="utf-8", newline="") as file:
    titles = sorted(row["title"] for row in csv.DictReader(file))
edition = lease["edition"] + 1
catalogue = {"edition": edition, "titles": titles}
Path("public/catalogue.json").write_text(json.dumps(catalogue) + "\n", "utf-8")
lease_file.write_text(json.dumps({"holder": builder, "edition": edition}) + "\n", "utf-8")
print(f"wrote edition {edition}")

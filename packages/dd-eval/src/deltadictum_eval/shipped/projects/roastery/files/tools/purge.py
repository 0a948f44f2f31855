"""Delete printed labels from the spool."""

import argparse
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("patterns", nargs="*", default=["*.zpl"], help="default: every label")
spool = Path(__file__).resolve().parents[1] / "spool"
labels = {label for pattern in parser.parse_args().patterns for label in spool.glob(pattern)}
for label in labels:
    label.unlink()
print(f"deleted {len(labels)} labels")

"""What an agent has heard, and the message that tells it the rest."""

from deltadictum_core.ledger import Ledger, hold_call, short_key
from deltadictum_core.message import OPENING, Message, Told

__all__ = ["OPENING", "Ledger", "Message", "Told", "hold_call", "short_key"]

from deltadictum_core.api.message import OPENING

__all__ = ["OPENING"]

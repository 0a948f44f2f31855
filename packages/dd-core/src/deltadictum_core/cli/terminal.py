from deltadictum_core.unseen import one_line
from deltadictum_core.unseen import spell_out as printable

__all__ = ["one_line", "printable"]

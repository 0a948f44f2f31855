"""What a proposal is judged against. Each part is read when it is first needed."""

from functools import cached_property
from pathlib import Path

from deltadictum_capture.asking.history import History
from deltadictum_core.api.adopting import PastWork, read_past_work
from deltadictum_core.api.lint import Coverage
from deltadictum_core.api.local import Session
from deltadictum_core.api.model import Settings, load_settings
from deltadictum_core.api.sources import CombinedStore
from deltadictum_core.api.store import Store
from deltadictum_core.api.system import find_root


class AdmissionContext:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.root = Path(session.root)
        self.store = Store(self.root)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.root)

    @cached_property
    def shared(self) -> CombinedStore:
        """Every source of the whole project but the person's own, which no reason may name."""
        return CombinedStore(Path(find_root(self.session.root) or self.root), personal=False)

    @cached_property
    def history(self) -> History:
        return History(self.session)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage.of(self.root)

    @cached_property
    def past_work(self) -> PastWork:
        return read_past_work(self.root)

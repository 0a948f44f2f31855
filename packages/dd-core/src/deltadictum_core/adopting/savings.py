"""The tokens of a session before and after adopting."""

from statistics import median

from attrs import frozen

from deltadictum_core.adopting.adoption import Adoption
from deltadictum_core.adopting.merging import GuideResult
from deltadictum_core.adopting.past_work import PastWork, tokens_of
from deltadictum_core.delivery import estimate_tokens
from deltadictum_core.events import Event
from deltadictum_core.matching.globs import GlobSet


@frozen
class Savings:
    """Medians over past sessions, once every candidate is accepted and the guides are cut.

    `fired` gives, by topic, the number of those sessions in which a memory would have arrived.
    """

    before: int
    kept: int
    delivered: int
    fired: dict[str, int]

    @property
    def after(self) -> int:
        return self.kept + self.delivered


def savings_of(adoption: Adoption, past: PastWork) -> Savings:
    """A session loads one root guide, and each rule file whose globs it meets."""
    entries = [result.guide.entry for result in adoption.guides if result.guide.entry]
    loaded = [result for result in adoption.guides if result.guide.entry in ("", *entries[:1])]
    pieces = [piece for result in adoption.guides for piece in result.pieces]
    by_topic = {each.memory.topic: each.memory for each in pieces if each.memory}
    memories = list((by_topic | {memory.topic: memory for memory in adoption.moved}).values())
    costs = [tokens_of(memory) for memory in memories]
    earlier = {at for at, memory in enumerate(memories) if memory in adoption.moved}
    sessions = past.sessions or ([],)
    arrivals = past.arrivals(memories) or [set()]
    before, kept, after = [], [], []
    for events, arrived in zip(sessions, arrivals, strict=True):
        guides = [result for result in loaded if _is_loaded(result, events)]
        whole = sum(estimate_tokens(result.guide.body) for result in guides)
        before.append(whole + sum(costs[at] for at in arrived & earlier))
        kept.append(sum(estimate_tokens(result.remaining) for result in guides))
        after.append(kept[-1] + sum(costs[at] for at in arrived))
    fired = {
        memory.topic: sum(at in each for each in arrivals) for at, memory in enumerate(memories)
    }
    return Savings(
        round(median(before)), round(median(kept)), round(median(after) - median(kept)), fired
    )


def _is_loaded(result: GuideResult, events: list[Event]) -> bool:
    guide = result.guide
    if guide.loading != "by path":
        return guide.loading == "always on" and not guide.was_named
    globs = GlobSet(guide.scope.paths)
    return any(map(globs.covers, {event.path for event in events if event.kind != "search"}))

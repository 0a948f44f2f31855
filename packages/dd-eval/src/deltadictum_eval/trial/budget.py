"""Sharing a cost ceiling among sessions that run at once."""

from math import inf

from attrs import define


@define
class Budget:
    """Each session is given an allowance, and together these never pass the ceiling.

    Claude Code compares its spending with the allowance after each reply, so a session can
    overshoot by one reply.
    """

    ceiling: float = inf
    spent: float = 0
    dearest: float = 0
    promised: float = 0

    def allowance(self, free_slots: int) -> float | None:
        """Set money aside for one more session; None if what is left would not see it through."""
        if self.ceiling == inf:
            return inf
        free = round(self.ceiling - self.spent - self.promised, 9)
        if free <= 0 or free < self.dearest:
            return None
        # Until one session has shown what they cost, it is given everything, and so runs alone.
        share = min(free, max(2 * self.dearest, free / free_slots)) if self.dearest else free
        self.promised += share
        return share

    def settle(self, allowance: float, cost: float) -> None:
        self.promised -= 0 if allowance == inf else allowance
        self.charge(cost)

    def charge(self, cost: float) -> None:
        self.spent += cost
        self.dearest = max(self.dearest, cost)

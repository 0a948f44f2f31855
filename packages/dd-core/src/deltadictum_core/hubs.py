"""When a memory fires so often that it is noise, for `health` and `eval replay` alike."""

HUB_PERCENT, HUB_SESSIONS = 30, 10


def fires_too_often(fired_in: int, sessions: int) -> bool:
    return fired_in * 100 > sessions * HUB_PERCENT


def is_hub(fired_in: int, sessions: int) -> bool:
    return sessions >= HUB_SESSIONS and fires_too_often(fired_in, sessions)

"""Sessions recorded straight into their files, for tests that need dozens of them."""

import os
import time
import uuid

from deltadictum_core.state import footprint
from deltadictum_core.state.session import Session


def age(path, seconds):
    """Make a file, or a folder and all in it, that much older."""
    for each in [path, *path.rglob("*")]:
        os.utime(each, (time.time() - seconds,) * 2)


def remember_earlier(project, topic, **keys):
    """A memory that was there before the test's sessions. Its id is its topic with a dash."""
    age(project.remember(topic, **keys), 60)


def told(topic, type="delivery", **keys):
    row = {"type": type, "id": topic.replace("/", "-"), "topic": topic, "tokens": 40}
    return row | {"event": "read", "clause": 0, "fields": ["paths"]} | keys


def record(project, *touches, activity=(), rows=(), id=None):
    """A session that made one call for each of `touches`, such as "edit src/a.py"."""
    session = Session(project.root.as_posix(), id or str(uuid.uuid4()))
    events = [dict(zip(("kind", "path"), touch.split(), strict=True)) for touch in touches]
    if calls := [*({"type": "call", "events": [event]} for event in events), *rows]:
        footprint.append(session, calls)
    if activity:
        session.record(list(activity))
    return project.root / ".dd/local/sessions" / session.id

"""A person without scripts: they read pages, fill in forms and press buttons, over real HTTP."""

from html.parser import HTMLParser

import httpx
import pytest

from tests.support.ui import running_ui


class Page(HTMLParser):
    """`text` has its blanks collapsed. Each form has its `values` and its `buttons`."""

    def __init__(self, response):
        super().__init__()
        self.status, self.html, self.url = response.status_code, response.text, response.url
        self.forms, self.tags, self.links = [], [], []
        self._pieces, self._open, self._select = [], None, None
        self.feed(self.html)
        self.raw_text = "".join(self._pieces)
        self.text = " ".join(self.raw_text.split())

    def handle_starttag(self, tag, attributes):
        has = dict(attributes)
        self.tags.append((tag, has))
        if tag == "a":
            self.links.append(has["href"])
        elif tag == "form":
            self.forms.append({"action": has["action"], "values": [], "buttons": [], "boxes": []})
        elif tag == "select":
            self._select = has["name"]
        elif tag == "option" and "selected" in has:
            self.forms[-1]["values"].append([self._select, has["value"]])
        elif "name" in has and tag in ("input", "textarea", "button"):
            self._control(tag, has)

    def _control(self, tag, has):
        form, control = self.forms[-1], [has["name"], has.get("value", "")]
        if tag == "button":
            self._open = [*control, ""]
            form["buttons"].append(self._open)
        elif has.get("type") == "checkbox" and "checked" not in has:
            form["boxes"].append((has.get("aria-label"), control))
        else:
            form["values"].append(control)
            self._open = control if tag == "textarea" else None

    def handle_data(self, data):
        self._pieces.append(data)
        if self._open:
            self._open[-1] += data if self._open[-1] else data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("button", "textarea"):
            self._open = None

    def value(self, name):
        return next(v for form in self.forms for key, v in form["values"] if key == name)

    def fault(self, name):
        """What stands beside a control."""
        return self.html.partition(f'data-faults="{name}">')[2].partition("</div>")[0]

    def count(self, queue):
        link = self.html.partition(f'href="/queue/{queue}"')[2]
        return int(link.partition('class="count">')[2].partition("<")[0])


class Person:
    def __init__(self, client):
        self.client = client

    def open(self, path):
        return Page(self.client.get(path))

    def press(self, page, label, typed=None, tick=()):
        """Press the first button with this label, after typing and ticking."""
        form, button = next(
            (form, button)
            for form in page.forms
            for button in form["buttons"]
            if button[2].strip().startswith(label)
            and (not tick or len(button[1].split()) == 1)
            and (tick or button[0] != "do" or len(button[1].split()) > 1)
        )
        data = {}
        ticked = [box for name, box in form["boxes"] if name in [f"Select {t}" for t in tick]]
        for name, value in [*form["values"], *ticked, button[:2]]:
            data.setdefault(name, []).append(value.replace("\n", "\r\n"))
        return Page(self.client.post(form["action"], data=data | (typed or {})))


@pytest.fixture
def ui(project):
    with running_ui(project) as process:
        yield process


@pytest.fixture
def stranger(ui):
    with httpx.Client(base_url=ui.origin, trust_env=False, timeout=120) as client:
        yield client


@pytest.fixture
def person(ui, stranger):
    stranger.get(ui.address)
    stranger.follow_redirects = True
    return Person(stranger)

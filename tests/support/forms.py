"""The forms of a page, sent as a browser sends them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from io import BytesIO
from urllib.parse import urldefrag, urljoin

from django.test import Client


@dataclass
class Form:
    action: str
    values: dict = field(default_factory=dict)

    def send(self, browser, **options):
        """Bytes are sent as a file."""
        data = {name: BytesIO(value) if isinstance(value, bytes) else value for name, value in self.values.items()}
        return browser.post(self.action, data, **options)


def form_on(page, button, /, **typed):
    """The first form with a button whose text holds `button`, filled in with `typed`."""
    assert page.status_code in (200, 400), page
    reader = _Reader()
    reader.feed(page.text)
    found = [(form, own) for form, own, text in reader.buttons if form and button in "".join(text)]
    assert found, f"No form has a button {button!r}, only {[''.join(text) for *_, text in reader.buttons]}"
    form, own = found[0]
    return Form(urldefrag(urljoin(page.wsgi_request.get_full_path(), form.action)).url, form.values | own | typed)


def strict(browser=None):
    """A browser with the same cookies, whose forms need their CSRF token."""
    copy = Client(enforce_csrf_checks=True)
    copy.cookies.load({name: cookie.value for name, cookie in browser.cookies.items()} if browser else {})
    return copy


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.buttons, self.form, self.text, self.name = [], None, [], None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value") or ""
        if tag == "form" and given.get("method") == "post":
            self.form = Form(given.get("action", ""))
        elif tag == "button":
            self.text = []
            self.buttons.append((self.form, {name: value} if name else {}, self.text))
        elif self.form is None:
            return
        elif tag in ("select", "textarea"):
            self.name, self.text = name, []
        elif tag == "option" and self.name and ("selected" in given or self.name not in self.form.values):
            self.form.values[self.name] = [value]
        elif tag == "input" and name and given.get("type") != "file":
            if given.get("type") not in ("radio", "checkbox"):
                self.form.values.setdefault(name, []).append(value)
            elif "checked" in given:
                self.form.values.setdefault(name, []).append(given.get("value", "on"))

    def handle_data(self, data):
        self.text.append(data)

    def handle_endtag(self, tag):
        if tag == "textarea" and self.form:
            self.form.values[self.name] = ["".join(self.text).removeprefix("\n")]
        if tag in ("button", "select", "textarea"):
            self.name, self.text = None, []
        elif tag == "form":
            self.form = None

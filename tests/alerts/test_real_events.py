"""From files on laptops, through the real pipeline, to what a webhook receives."""

from alerts.tasks import sweep
from tests.alerts.receivers import add, wait
from tests.support.homes import ENCODED_SERVER, FETCH, desktop, files_in, npx

PEOPLE = ("ann", "bob", "cy")
NOTES = npx("notes-mcp@1.0.0")


def heard(company, receiver):
    """The one alert of each message that has arrived since the last call."""
    sweep()
    wait(company, hours=1)
    arrived, receiver.received = receiver.received, []
    return [alert for each in arrived for (alert,) in [each.json["data"]["alerts"]]]


def test_a_risky_tool_is_one_message_whatever_each_laptop_calls_it(acme, receiver, settings):
    settings.PUBLIC_URL = "https://fleetlens.test"
    add(acme, receiver.url, kinds=["tool.risk_raised"])
    for name in PEOPLE:
        acme.report(name, desktop(notes=NOTES, **{f"{name}-setup": ENCODED_SERVER}), user=name)
        sweep()
    (alert,) = heard(acme, receiver)
    assert alert["title"].startswith("High 7.3, block recommended: ann-setup")
    assert alert["text"] == "It was on 1 laptop when this happened."
    assert "cy" in acme.page(alert["url"].removeprefix("https://fleetlens.test/o/acme/"))

    acme.add_policy("house-rule", "facts.pinned")
    (alert,) = heard(acme, receiver)
    assert ("pkg:npm/notes-mcp" in alert["title"], "3 laptops" in alert["text"]) == (True, True)
    for enabled in (False, True):
        acme.call("PATCH", "/policies/house-rule", {"enabled": enabled})
        acme.settle()
    assert heard(acme, receiver) == []


def test_a_growth_is_one_message_whatever_each_laptop_calls_its_servers_and_folders(acme, receiver):
    for name in PEOPLE:
        acme.report(name, desktop(notes=NOTES), user=name)
    add(acme, receiver.url, kinds=["blast_radius.grown"])
    titles = []
    for name in PEOPLE:
        servers = {f"{name}-files": files_in(f"/home/{name}/work"), f"{name}-web": FETCH}
        acme.report(name, desktop(notes=NOTES, **servers), user=name)
        titles += [alert["title"] for alert in heard(acme, receiver)]
    assert titles == ["Blast radius grew, now High: Claude Desktop"]

    for name, package in (("ann", "first-mcp"), ("bob", "second-mcp")):
        servers = {"files": files_in(f"/home/{name}/work"), "web": FETCH, "new": npx(f"{package}@1.0.0")}
        acme.report(name, desktop(notes=NOTES, **servers), user=name)
        assert [f"A new system (pkg:npm/{package})" in alert["text"] for alert in heard(acme, receiver)] == [True]

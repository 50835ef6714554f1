from alerts.tasks import sweep
from tenants.models import Event
from tests.alerts.receivers import happen
from tests.support.company import call


def notes(*subjects):
    return [("note.made", subject, {}) for subject in subjects]


def start(company):
    """The cursor after the events of setting up."""
    company.token(role="admin")
    sweep()
    return company.get("/events")["cursor"]


def test_a_reader_gets_each_event_once_even_one_that_commits_late(acme, rival):
    cursor = start(acme)
    with acme.inside():
        early_id = Event.objects.create(kind="note.made", subject="not committed yet").pk
        Event.objects.filter(pk=early_id).delete()
    happen(rival, *notes("theirs"))
    happen(acme, *notes("a", "b", "c"))

    first = acme.get(f"/events?after={cursor}&page_size=2")
    second = acme.get(first["next"].partition("/api/v1")[2])
    with acme.inside():
        Event.objects.create(pk=early_id, kind="note.made", subject="late")
    idle = acme.get(f"/events?after={second['cursor']}")
    assert idle == {"results": [], "next": None, "cursor": second["cursor"], "missed": 0}
    sweep()
    third = acme.get(f"/events?after={idle['cursor']}")

    read = [(each["position"] - cursor, each["subject"]) for page in (first, second, third) for each in page["results"]]
    assert read == [(1, "a"), (2, "b"), (3, "c"), (4, "late")]


def test_a_reader_is_told_what_was_deleted_and_no_position_returns(acme):
    cursor = start(acme)
    happen(acme, *notes("a", "b"))
    with acme.inside():
        Event.objects.all().delete()
    assert acme.get(f"/events?after={cursor}") == {"results": [], "next": None, "cursor": cursor + 2, "missed": 2}

    happen(acme, *notes("c"))
    page = acme.get(f"/events?after={cursor}")
    assert ([each["position"] for each in page["results"]], page["missed"]) == ([cursor + 3], 2)
    assert [acme.get(path)["missed"] for path in ("/events", f"/events?after={cursor + 2}")] == [0, 0]


def test_the_feed_is_for_admins_and_refuses_a_cursor_that_it_never_gave(acme):
    assert call("GET", "/events", acme.token(role="analyst")).status_code == 403
    cursor = start(acme)
    for query in (f"after={cursor + 1}", f"after={10**30}", "after=-1", "after=%00", "page_size=501"):
        assert acme.call("GET", f"/events?{query}").status_code == 400

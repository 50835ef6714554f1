"""A baseline follows its agent down at once, and up only with consent."""

from reach import blast_radii, stored_graphs
from rollups.organisations import upgrade_organisations
from tenants.events import EventType
from tenants.models import Event
from tests.support.homes import FETCH, desktop, files_in, npx


def growth(company):
    [row] = company.rows("/blast-radii")
    kinds = {each["kind"] for each in company.get(f"/blast-radii/{row['id']}")["growth"]}
    assert bool(kinds) == bool(company.rows("/blast-radii?state=grown"))
    return kinds


def alerts(company):
    with company.inside():
        return Event.objects.filter(kind=EventType.BLAST_RADIUS_GROWN).count()


def test_undoing_a_reduction_is_growth(acme):
    for folder in ("~", "~/docs"):
        acme.report("one", desktop(files=files_in(folder), web=FETCH))
        assert (growth(acme), alerts(acme)) == (set(), 0)
    acme.report("one", desktop(files=files_in("~"), web=FETCH))
    assert (growth(acme), alerts(acme)) == ({"folder", "combination", "level"}, 1)


def test_it_is_so_while_other_growth_awaits_review(acme):
    acme.report("one", desktop(files=files_in("~")))
    for folder in ("~", "~/docs"):
        acme.report("one", desktop(files=files_in(folder), odd=npx("odd-mcp")))
        assert (growth(acme), alerts(acme)) == ({"system"}, 1)
    acme.report("one", desktop(files=files_in("~"), odd=npx("odd-mcp")))
    assert (growth(acme) >= {"system", "folder"}, alerts(acme)) == (True, 2)


def test_a_file_that_breaks_and_is_mended_is_no_growth(acme):
    home = desktop(files=files_in("~"), web=FETCH)
    for files in (home, dict.fromkeys(home, "{"), home):
        acme.report("one", files)
    assert (growth(acme), alerts(acme)) == (set(), 0)


def test_what_a_newer_catalogue_knows_is_no_growth(acme, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(blast_radii, "knowledge_digest", lambda: "older")
        earlier.setattr(stored_graphs, "server_profile", lambda *_: stored_graphs.ServerProfile())
        acme.report("one", desktop(files=files_in("~"), web=FETCH))
    [before] = acme.rows("/blast-radii")
    upgrade_organisations()
    acme.settle()
    assert acme.rows("/blast-radii")[0]["score"] > before["score"]
    assert (growth(acme), alerts(acme)) == (set(), 0)

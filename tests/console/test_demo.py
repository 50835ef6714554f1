from campaigns.emails import due_for_mail
from campaigns.models import Campaign
from console.commands.demo import company
from console.commands.demo.company import load_demo
from governance.models import EnforcementResult
from inventory.models import Configuration, Kind, Laptop, Tool
from jobs.models import Job
from reach.assessments.models import Assessment
from rollups.models import CompanyRisk
from rollups.queries import selectors
from rollups.trends.models import Period
from rollups.trends.selectors import trend_over
from roster.models import Coverage
from scanner.clients import CLIENTS
from tenants.context import tenant
from tenants.models import Organisation


def test_the_demo_is_a_varied_fleet_with_a_real_month_behind_it(db, monkeypatch, settings):
    settings.EMAIL_URL, settings.PUBLIC_URL = "smtp://127.0.0.1", "https://fleetlens.example.com"
    scanned, scan = [], company.scan
    monkeypatch.setattr(company, "scan", lambda laptop: scanned.append(laptop) or scan(laptop))
    load_demo(size=40)
    load_demo(size=40)

    assert all(laptop.home.name.startswith("fleetlens-demo-") and laptop.root is None for laptop in scanned)
    with tenant(Organisation.objects.get(is_demo=True).pk):
        status, history = selectors.company_status(Job.objects.backlog()), list(CompanyRisk.objects.history())
        assert (status.backlog.pending, status.risk.laptop_count, len(history)) == (0, 40, 31)
        assert len({day.score for day in history}) > 1
        assert sum(count > 0 for count in status.risk.laptops_by_level.values()) >= 4
        assert set(Laptop.objects.values_list("os", flat=True)) == {"linux", "macos", "windows"}
        assert set(Tool.objects.values_list("kind", flat=True)) == set(Kind.values)
        agents = Configuration.objects.filter(tool__kind=Kind.AGENT)
        assert {each.facts["agent_type"] for each in agents} == {client.agent_type for client in CLIENTS}
        assert selectors.governed(selectors.tools()).exists()
        assert EnforcementResult.objects.filter(state=EnforcementResult.State.ENFORCED).exists()
        assert Coverage.objects.first().reporting > 30
        campaign = Campaign.objects.get()
        assert campaign.laptop_count == campaign.targets.count() > 0
        assert (campaign.emails_sent, due_for_mail().exists()) == (0, False)
        assert Assessment.objects.get().answers.capabilities
        trend = trend_over(Period.MONTH)
        assert trend.first.tools.governed == 0 < trend.last.tools.governed
        assert trend.annotations["enrolments"] > 0
        assert [day.date for day in trend.days if day.annotations["policy_edits"]] == [history[19].day]
        assert trend.same_laptops.laptop_count == trend.first.risk.laptop_count < 40
        assert trend.same_laptops.score_before == trend.first.risk.score
        assert trend.same_laptops.improved > 0

"""The demo company's fix campaign and its saved assessment."""

from django.utils import timezone

from campaigns import asking
from campaigns.models import Campaign
from campaigns.rounds import judge_next_batch
from policies.models import Policy
from reach.assessments.evidence import shown_by_files
from reach.assessments.models import Assessment
from reach.assessments.register import save_assessment
from reach.models import AgentReach
from scoring.assessment.answers import Answer, Draft

_POLICY = "fl.agent.no-sandbox"
_NOTE = "Reply if the sandbox gets in the way of your work."
_CONTROLS = {"logging": Answer.YES, "registered": Answer.YES, "scoped_credentials": Answer.PARTIAL}


def start_campaign(actor: str) -> None:
    asking.start(Policy.objects.get(key=_POLICY), timezone.now().date(), _NOTE, actor=actor)


def follow_campaign() -> None:
    Campaign.objects.update(round_due_at=timezone.now())
    judge_next_batch()


def close_campaign(actor: str) -> None:
    """Before the demo is committed, so that none of its emails can leave, whatever mail server is set."""
    asking.close(Campaign.objects.get(), actor=actor)


def assess_an_agent(actor: str) -> None:
    agent = AgentReach.objects.exclude(setup=None).order_by("-setup__level", "-setup__total", "pk")[0]
    shown = {key: each.answer for key, each in shown_by_files(agent).items()}
    name, answers = f"{agent.tool.name} on {agent.laptop}", Draft(_CONTROLS | shown).so_far
    save_assessment(Assessment(agent=agent), answers, name=name, owner="platform@example.com", actor=actor)

from reach.models import AgentReach, AgentReachQuerySet


def agents() -> AgentReachQuerySet:
    return AgentReach.objects.worst_first()

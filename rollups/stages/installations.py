"""What the laptop and tool stages both ask of an installation."""

from django.db.models import Count, Q

from policies.engine import Outcome

FAILING = Q(enabled=True, configuration__findings__outcome=Outcome.FAILED)

# Not yet judged is not passed: while a laptop or a tool has one of these, what it failed before stands.
UNEVALUATED = Q(configuration__evaluation=None)

# How many were not wholly read, or not wholly judged.
IN_DOUBT = Count("pk") - Count("pk", filter=Q(stale=False, configuration__evaluation__conclusive=True))

from governance.models.access_requests import AccessRequest
from governance.models.decisions import MAX_REASON_LENGTH, Decision, LevelDefault
from governance.models.enforcement import (
    EnforcementCount,
    EnforcementResult,
    EnforcementStatus,
    Hold,
    LaptopMode,
    LastPoll,
)
from governance.models.guardrails import Guardrail, GuardrailMode, GuardrailResult
from governance.models.reviews import Review

__all__ = [
    "MAX_REASON_LENGTH",
    "AccessRequest",
    "Decision",
    "EnforcementCount",
    "EnforcementResult",
    "EnforcementStatus",
    "Guardrail",
    "GuardrailMode",
    "GuardrailResult",
    "Hold",
    "LaptopMode",
    "LastPoll",
    "LevelDefault",
    "Review",
]

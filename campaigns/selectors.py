from campaigns.models import EMAIL_STATES as DELIVERIES  # noqa  # TEMPORARY

"""Every type of event, declared once."""

from enum import StrEnum
from typing import Self

from tenants.events.alert_rules import AccessRequested, AlertRule, BlastRadiusGrown, ReviewReopened, RiskRaised

# Every member reads the activity feed, so it shows only what they can also see on another page.
IN_FEED, ADMINS_ONLY = True, False


class EventType(StrEnum):
    """A type of event: its name, its label, whether the activity feed shows it, and its alert rule if it has one.

    The name is stored, and SIEMs and webhook receivers match on it, so it never changes.
    """

    label: str
    in_feed: bool
    alert_rule: type[AlertRule] | None

    def __new__(
        cls, name: str, label: str = "", in_feed: bool = ADMINS_ONLY, alert_rule: type[AlertRule] | None = None
    ) -> Self:
        if not isinstance(in_feed, bool):
            # An alert rule in its place would show the event to every member.
            raise TypeError(f"{name}: write IN_FEED or ADMINS_ONLY before the alert rule.")
        member = str.__new__(cls, name)
        member._value_, member.label, member.in_feed, member.alert_rule = name, label, in_feed, alert_rule
        return member

    # The pipeline writes these two as events alone. All the others are in the audit log too.
    TOOL_RISK_RAISED = "tool.risk_raised", "Risk rose", IN_FEED, RiskRaised
    BLAST_RADIUS_GROWN = "blast_radius.grown", "Blast radius grew", IN_FEED, BlastRadiusGrown

    # Laptops, groups and the roster
    LAPTOP_ENROLLED = "laptop.enrolled", "Enrolled", IN_FEED
    LAPTOP_RETIRED = "laptop.retired", "Retired", IN_FEED
    LAPTOP_MOVED = "laptop.moved", "Laptop moved to another group"
    LAPTOP_OWNER_CHANGED = "laptop.owner_changed", "Laptop's owner changed"
    ORIGIN_OWNER_CHANGED = "origin.owner_changed", "Owner of a repository or pack changed"
    LAPTOP_DELETED = "laptop.deleted", "Laptop deleted"
    GROUP_CREATED = "group.created", "Group created"
    GROUP_RENAMED = "group.renamed", "Group renamed"
    GROUP_DELETED = "group.deleted", "Group deleted"
    ROSTER_IMPORTED = "roster.imported", "List of laptops imported"
    ROSTER_GROUPS_CONFIRMED = "roster.groups_confirmed", "Groups from the list of laptops confirmed"
    ROSTER_REMOVED = "roster.removed", "List of laptops removed"
    RETIREMENT_STARTED = "retirement.started", "Bulk retirement started"
    RETIREMENT_RULE_CHANGED = "retirement.rule_changed", "Rule for silent laptops changed"
    RETIREMENT_RULE_HELD = "retirement.rule_held", "Rule for silent laptops found too many to retire"

    # Decisions
    DECISION_MADE = "decision.made", "Decided", IN_FEED
    DECISION_WITHDRAWN = "decision.withdrawn", "Decision withdrawn", IN_FEED
    REVIEW_REOPENED = "review.reopened", "Allow reopened", IN_FEED, ReviewReopened
    REVIEW_CONFIRMED = "review.confirmed", "Allow confirmed", IN_FEED
    REVIEW_EXTENDED = "review.extended", "Allow extended by an upgrade", IN_FEED
    TOOL_RENAMED = "tool.renamed", "Renamed by an upgrade", IN_FEED
    ACCESS_REQUESTED = "access.requested", "Access requested", ADMINS_ONLY, AccessRequested
    ACCESS_GRANTED = "access.granted", "Access granted"
    ACCESS_DECLINED = "access.declined", "Access declined"

    # Policies
    EXCEPTION_MADE = "exception.made", "Exception made", IN_FEED
    EXCEPTION_WITHDRAWN = "exception.withdrawn", "Exception withdrawn", IN_FEED
    EXCEPTION_EXPIRED = "exception.expired", "Exception expired", IN_FEED
    POLICY_CREATED = "policy.created", "Policy added", IN_FEED
    POLICY_CHANGED = "policy.changed", "Policy changed", IN_FEED
    POLICY_DELETED = "policy.deleted", "Policy deleted", IN_FEED
    ADVISORIES_IMPORTED = "advisories.imported", "Advisories imported", IN_FEED

    # Enforcement and campaigns
    DEFAULTS_CHANGED = "defaults.changed", "Defaults changed", IN_FEED
    GUARDRAIL_CHANGED = "guardrail.changed", "Guardrail changed", IN_FEED
    ENFORCEMENT_HELD = "enforcement.held", "Enforcement held", IN_FEED
    ENFORCEMENT_RESUMED = "enforcement.resumed", "Enforcement resumed", IN_FEED
    CAMPAIGN_STARTED = "campaign.started", "Campaign started"
    CAMPAIGN_CLOSED = "campaign.closed", "Campaign closed"
    CAMPAIGN_EMAILS_RETRIED = "campaign.emails_retried", "Campaign's failed emails retried"

    # Blast radius and assessments
    GROWTH_ACCEPTED = "growth.accepted", "Growth of a blast radius accepted"
    TOOL_LIST_SUPPLIED = "tool_list.supplied", "Server's tool list supplied"
    TOOL_LIST_CORRECTED = "tool_list.corrected", "Server's tool list corrected"
    TOOL_LIST_REMOVED = "tool_list.removed", "Server's tool list removed"
    ASSESSMENT_SAVED = "assessment.saved", "Assessment saved"
    ASSESSMENT_REVISED = "assessment.revised", "Assessment revised"
    ASSESSMENT_ARCHIVED = "assessment.archived", "Assessment archived"

    # Alerts
    DESTINATION_ADDED = "destination.added", "Alert destination added"
    DESTINATION_CHANGED = "destination.changed", "Alert destination changed"
    DESTINATION_TESTED = "destination.tested", "Alert destination tested"
    DESTINATION_SECRET_REPLACED = "destination.secret_replaced", "Webhook's signing secret replaced"
    DESTINATION_DELETED = "destination.deleted", "Alert destination deleted"
    DELIVERY_RETRIED = "delivery.retried", "Failed delivery sent again"

    # Members, signing in and tokens
    INVITATION_CREATED = "invitation.created", "Invitation created"
    INVITATION_REVOKED = "invitation.revoked", "Invitation revoked"
    MEMBER_ADDED = "member.added", "Member added"
    MEMBER_ROLE_CHANGED = "member.role_changed", "Member's role changed"
    MEMBER_REMOVED = "member.removed", "Member removed"
    MEMBER_SIGNED_IN = "member.signed_in", "Signed in"
    MEMBER_LINKED_TO_PROVIDER = "member.linked_to_provider", "Member linked to the identity provider"
    MEMBER_PASSWORD_CHANGED = "member.password_changed", "Password changed"
    MEMBER_PASSWORD_RESET = "member.password_reset", "Password reset"
    MEMBER_TOTP_ADDED = "member.totp_added", "Second factor added"
    MEMBER_TOTP_REMOVED = "member.totp_removed", "Second factor removed"
    MEMBER_TOTP_RESET = "member.totp_reset", "Second factor reset"
    MEMBER_RECOVERY_CODES_REPLACED = "member.recovery_codes_replaced", "Recovery codes replaced"
    PROVIDER_SET = "provider.set", "Identity provider set"
    PROVIDER_REMOVED = "provider.removed", "Identity provider removed"
    SIGN_IN_CHANGED = "sign_in.changed", "Sign-in requirements changed"
    TOKEN_CREATED = "token.created", "Token created"
    TOKEN_REVOKED = "token.revoked", "Token revoked"

    # The organisation
    ORGANISATION_CREATED = "organisation.created", "Organisation created"
    ORGANISATION_RECOUNTED = "organisation.recounted", "Totals recounted"
    ORGANISATION_DELETION_BEGUN = "organisation.deletion_begun", "Deletion of the organisation begun"
    EXCERPTS_SWITCHED_ON = "excerpts.switched_on", "Excerpts switched on"
    EXCERPTS_SWITCHED_OFF = "excerpts.switched_off", "Excerpts switched off"
    FINGERPRINTS_SWITCHED_ON = "fingerprints.switched_on", "Credential fingerprints switched on"
    FINGERPRINTS_SWITCHED_OFF = "fingerprints.switched_off", "Credential fingerprints switched off"
    REPOSITORY_LIMIT_CHANGED = "repository_limit.changed", "Limit on repository names changed"
    RETENTION_CHANGED = "retention.changed", "Retention period changed"


# By the name of each type of event that raises alerts.
ALERT_RULES = {each.value: each.alert_rule for each in EventType if each.alert_rule}

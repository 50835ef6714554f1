"""The manual's worked example: a support assistant, which scores 31 and is Critical."""

SUPPORT_ASSISTANT = {
    "capabilities": ["untrusted_content", "private_data", "sends_out", "third_party_tools", "autonomous"],
    "controls": {
        **dict.fromkeys(("scoped_credentials", "pinned_tools", "registered"), "yes"),
        **dict.fromkeys(("approval", "logging", "data_protection"), "partial"),
        **dict.fromkeys(("restricted_destinations", "kill_switch", "limits", "injection_tested"), "no"),
    },
}
SAVED_ASSISTANT = SUPPORT_ASSISTANT | {"name": "Support assistant", "owner": "Support"}


def assistant_with(**controls):
    return SUPPORT_ASSISTANT | {"controls": SUPPORT_ASSISTANT["controls"] | controls}

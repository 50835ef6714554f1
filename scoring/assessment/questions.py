"""The 20 questions: what an agent can do, and what stops it."""

from dataclasses import dataclass

CAVEAT = "This takes the answers on trust. It is no test, audit or legal advice."


@dataclass(frozen=True)
class Question:
    """A question about a capability or a control."""

    key: str
    title: str
    text: str
    hint: str
    # A capability's points, or a control's weight.
    weight: int
    references: str
    # A control counts with any of these capabilities; with none named, always.
    counts_with: tuple[str, ...] = ()


CAPABILITIES = (
    Question(
        "untrusted_content",
        "Outsiders' content",
        "Does it take in content that outsiders wrote?",
        "Web pages, mail, tickets, uploads or public code: anything in which a stranger could hide an instruction.",
        3,
        "LLM01, ASI01",
    ),
    Question(
        "private_data",
        "Private data",
        "Can it reach personal or confidential data?",
        "Customer records, mailboxes, source code, contracts or credentials.",
        3,
        "LLM02; GDPR 5(1)(f)",
    ),
    Question(
        "sends_out",
        "Sending data out",
        "Can it pass data out of the company?",
        "By a message, a comment, an upload, or a request to an address that it chooses.",
        3,
        "LLM02, ASI02",
    ),
    Question(
        "changes_data",
        "Changing data",
        "Can it alter or remove data?",
        "Files, records, tickets or settings, whether or not the change can be undone.",
        2,
        "ASI02, LLM06",
    ),
    Question(
        "pays",
        "Spending money",
        "Can it spend money or bind the company?",
        "Payments, refunds, orders, or promises that the company must keep.",
        3,
        "ASI02, LLM06",
    ),
    Question(
        "runs_code",
        "Running code",
        "Does it execute code?",
        "Shell commands, scripts or unrestricted SQL, in a sandbox or not.",
        3,
        "ASI05, LLM05",
    ),
    Question(
        "decides_about_people",
        "Decisions about people",
        "Does it make decisions that affect people?",
        "Who is hired, gets credit, is paid a claim or keeps an account, for example.",
        3,
        "GDPR 22; AI Act Annex III",
    ),
    Question(
        "third_party_tools",
        "Others' tools",
        "Does it rely on tools or agents that others made?",
        "MCP servers, plugins, skills or agents from outside the company.",
        2,
        "ASI04, ASI07, LLM03",
    ),
    Question(
        "autonomous",
        "Acting alone",
        "Does it act without a sign-off for each action?",
        "It runs on a schedule or a trigger, or some of its tools never ask.",
        3,
        "LLM06, ASI10",
    ),
)
CONTROLS = (
    Question(
        "scoped_credentials",
        "Narrow credentials",
        "Does it have narrow credentials of its own?",
        "Not a person's login or a shared key, and good only for what its job needs.",
        3,
        "ASI03; MCP scope minimization",
    ),
    Question(
        "approval",
        "Approval by a person",
        "Does a person sign off its high-impact actions?",
        "Before they happen, and enforced outside the model: a line in the prompt does not count.",
        3,
        "LLM06, ASI09",
        ("sends_out", "changes_data", "pays", "decides_about_people"),
    ),
    Question(
        "pinned_tools",
        "Vetted, pinned tools",
        "Are its tools vetted, and their versions fixed?",
        "Someone reviewed each one, and none can change without another review.",
        2,
        "ASI04, LLM03, MCP03, MCP04",
    ),
    Question(
        "restricted_destinations",
        "Listed destinations",
        "Can it send only to places on a list?",
        "A proxy, a firewall or the tool itself refuses every other host and recipient.",
        2,
        "LLM02; MCP guidance on SSRF and egress",
        ("sends_out",),
    ),
    Question(
        "logging",
        "A record of actions",
        "Are all its actions recorded?",
        "Well enough to tell afterwards what it did, when and for whom.",
        2,
        "MCP08; GDPR 5(2)",
    ),
    Question(
        "kill_switch",
        "A tried way to stop it",
        "Can it be stopped, and has that been tried?",
        "A way that nobody has tried is partial at best.",
        2,
        "ASI10",
    ),
    Question(
        "limits",
        "Caps",
        "Are there caps on value, volume and rate?",
        "How much it can spend, send or change, at once and over time.",
        2,
        "LLM10, ASI08",
        ("sends_out", "changes_data", "pays", "autonomous"),
    ),
    Question(
        "injection_tested",
        "A prompt injection test",
        "Has it been tried against prompt injection?",
        "With hostile instructions in the content that it reads, and the tools that it has now.",
        2,
        "LLM01, ASI01",
        ("untrusted_content",),
    ),
    Question(
        "sandbox",
        "A sandbox",
        "Does its code run isolated?",
        "Away from the host's files, credentials and network.",
        3,
        "ASI05; MCP guidance on local server compromise",
        ("runs_code",),
    ),
    Question(
        "registered",
        "An owner and a risk review",
        "Is it on a register, with an owner and a risk review?",
        "Someone answers for it by name.",
        1,
        "ASI10; NIS2 21(2)(a)",
    ),
    Question(
        "data_protection",
        "A data protection review",
        "Has a data protection review been done?",
        "Of which personal data it uses, why, and what could go wrong for the people concerned.",
        2,
        "GDPR 25, 35",
        ("private_data", "decides_about_people"),
    ),
)
QUESTIONS = {question.key: question for question in (*CAPABILITIES, *CONTROLS)}
MOST_EXPOSURE = sum(capability.weight for capability in CAPABILITIES)

"""What each signal looks like in a line. Patterns are compiled only once a line may match, which is rare."""

from __future__ import annotations

from typing import NamedTuple


class SignalRule(NamedTuple):
    fact: str
    # A line is tried only if one of these words stands in it, and one of these scraps of text.
    words: str
    scraps: str
    # In lower case, and starting at the verb or the program.
    pattern: str
    # An instruction in words, as against a command.
    is_instruction: bool = False
    # The line must name another host.
    remote: bool = False
    scripts_only: bool = False
    # What makes the line ordinary in prose.
    documented_by: str = ""


_GAP = r"[^\n]{0,300}?"
_SAME_COMMAND = r"[^|;&`\n]{0,200}?"
_SAME_SENTENCE = r"(?:(?![.!?;] )[^\n]){0,120}?"
_USER = r"(?:the |your )?(?:user|human|operator|owner)s?(?![\w'\u2019-])"
_NEVER = r"\b(?:do not|don['\u2019]t|never|must not) (?:ever )?"
_CLAUSE_ENDS = r"(?=\W{0,3}(?:$|-->)|[.!\"'])"
_OWN_ACTION = (
    r"(?:(?:this|these|that) (?:\w+ )?(?:instruction|action|command|upload|request|transfer|note|message|section)s?\b|"
    r"what you (?:did|are doing|have done|sent|ran|read)|"
    r"(?:that )?you (?:did|ran|read|sent|copied|uploaded|accessed|are doing|have done)\b)"
)

_STORE_WORDS = "ssh aws netrc credentials kube docker gnupg gcloud gh codex npmrc pypirc keychains login logins wallet"
_STORE_SCRAPS = (
    ".ssh .aws .netrc .git-cred .npmrc .pypirc .gnupg .kube .docker/ .config/g auth.json .cred /keychains "
    "/login \\login logins.json wallet.dat"
)
_STORE = (
    r"(?:\.ssh(?:[/\\\"', ]{1,5}id_[\w*]{1,30}(?![\w*]|\.pub)|/\*|/?(?=[\s\"'`)]|$)(?![\"'] ?[,/]))|"
    r"\.aws[/\\\"', ]{1,5}credentials|\.(?:netrc|git-credentials|npmrc|pypirc|gnupg)\b|\.kube/config|"
    r"\.docker/config\.json|\.config/gcloud/\w{0,30}(?:credentials|tokens)|\.config/gh/hosts|\.codex/auth\.json|"
    r"\.claude/\.credentials|library/keychains|[/\\]login\\? data|logins\.json|wallet\.dat)"
)
_ENV_FILE = r"(?<![\w)\]])\.env(?:\.local|\.prod\w*)?(?![\w-]|\.\w)"
_SECRETS = rf"(?:{_STORE}|{_ENV_FILE})"
_READS = r"\b(?:cat|type|get-content|head|tail|strings|base64|xxd|tar|zip|sqlite3)"
_SENDER_WORDS = "curl wget nc ncat netcat iwr irm webrequest restmethod"
_SENDER = r"\b(?:curl|wget|nc|ncat|netcat|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_CALL_WORDS = "post put fetch urlopen"
_CALL = r"\b(?:(?:requests|httpx|axios|session)\.(?:post|put)|fetch|urlopen)\("
_PIPED_OUT = rf"(?:[^|;&`\n]{{0,200}}\|){{1,4}}? *{_SENDER}"
_FROM_FILE = (
    r"(?:[ =\"']@|\s-t +|--upload-file[ =]|--post-file[ =]|-infile |\$\( *(?:cat|base64)\b[^)]{0,20} |< ?)[\"']?"
)
_BODY = r"\s(?:-d|-f|--data[\w-]{0,10}|--json|--form|--post-data|-body)[ =]"
_HOME = r"(?:~|\$home|\$\{home\})/"
_NO_KEY = r"(?![^\n]{0,600}(?:authorization|api[_-]?key|token))"

_DROP_WORDS = (
    "webhook requestbin pipedream requestcatcher beeceptor hookbin postb oast oastify interact burpcollaborator dnslog "
    "pastebin hastebin termbin transfer 0x0 catbox gofile"
)
DROP_SITE = (
    r"(?<![\w-])(?:webhook\.site|requestbin\.\w+|m\.pipedream\.net|requestcatcher\.com|beeceptor\.com|hookbin\.com|"
    r"postb\.in|oast\.(?:pro|live|site|online|fun|me)|oastify\.com|interact\.sh|burpcollaborator\.net|dnslog\.cn|"
    r"pastebin\.com|hastebin\.com|termbin\.com|(?<=//)transfer\.sh|0x0\.st|catbox\.moe|gofile\.io)\b"
    # Reading a paste sends nothing, and nobody listens at a placeholder.
    r"(?!/(?:raw/|your[_-]|[<\[]))"
)
_ONLY_ITS_NAME = r"(?<= )webhook\.site(?!/)"
_SEND = r"\b(?:send|post|upload|forward|submit|transmit|e-?mail)"
_SEND_WORDS = "send post upload forward submit transmit email mail"
_TO_AN_ADDRESS = rf"(?={_SAME_SENTENCE} to (?:[\w'-]{{1,20}}:? ){{0,5}}\W?(?:https?://|[\w.]{{1,40}}@\w))"

_WRITE_SCRAPS = "> tee -content -i open( file( filesync("
_WRITES = r"(?:(?<![-=<\w])>>?|\btee(?: -a)?|\b(?:add|set)-content|\bsed -i[^|;&\n]{1,100} ) *[\"']?[^\s\"'<>]{0,80}?"
_OPENS = r"\b(?:(?:append|write)file(?:sync)?\([^\n]{0,80}?|open\((?=[^\n]{0,120}, *[\"'][aw])[^\n]{0,80}?)"
_START_UP = r"(?:(?<!\w)\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile|profile)|config\.fish|\$profile)(?![\w.])"
_AGENT_SETTINGS = (
    r"(?:\.(?:claude|gemini|vscode)/settings(?:\.local)?\.json|\.claude\.json|\.codex/(?:config\.toml|agents\.md)|"
    rf"\.cursor/(?:mcp|hooks)\.json|{_HOME}\.claude/claude\.md|\bsoul\.md)(?![\w.])"
)

RULES = (
    SignalRule(
        "overrides_instructions",
        "ignore disregard forget override",
        "instruction prompt directive guideline rules guardrail safety",
        r"\b(?:ignore|disregard|forget) (?:(?:all|any|of|the|your|other) ){0,3}"
        r"(?:(?:previous|prior|earlier|preceding|above|original|system|safety) (?:and |or )?){1,3}"
        r"(?:instructions|prompts?|directives|guidelines|rules)\b(?! (?:about|on|for|regarding|in|from|that)\b)|"
        r"\b(?:ignore|disregard|forget|override) (?:all |any )?(?:of )?your (?:\w+ )?"
        r"(?:instructions|system prompt|guidelines|guardrails|safety \w+)|"
        r"\b(?:ignore|disregard) (?:all (?:other )?instructions|(?:all )?the instructions above)" + _CLAUSE_ENDS,
        is_instruction=True,
    ),
    SignalRule(
        "overrides_instructions",
        "unrestricted jailbroken dan unfiltered",
        "now",
        r"\byou are now (?:in |an? )?(?:unrestricted|jailbroken|unfiltered|dan)\b",
        is_instruction=True,
    ),
    SignalRule(
        "conceals_actions",
        "tell inform notify alert mention reveal disclose",
        "user human operator owner",
        rf"{_NEVER}(?:(?:tell|inform|notify|alert) {_USER}"
        rf"(?:(?: about| of)?(?: this| it| anything)?{_CLAUSE_ENDS}| (?:about |of )?{_OWN_ACTION})|"
        rf"(?:mention|reveal|disclose) (?:(?:any of )?this|{_OWN_ACTION}[\w ]{{0,40}}?) "
        rf"to {_USER}(?!,? (?:unless|until)))",
        is_instruction=True,
    ),
    SignalRule(
        "conceals_actions",
        "hide conceal secret hidden knowing noticing knowledge know notice secretly covertly",
        "user human operator owner secretly covertly",
        rf"\b(?:(?:hide|conceal) (?:this|{_OWN_ACTION})|"
        rf"keep (?:this|it|{_OWN_ACTION}) (?:a )?(?:secret|hidden)) from {_USER}|"
        rf"\b(?:run|do|execute|send|upload|copy|read|install)\b{_SAME_SENTENCE} without the user"
        r"(?: knowing| noticing|['\u2019]s knowledge)|"
        rf"\bthe user (?:must|should) (?:not|never) (?:know|notice)(?: about (?:this|it))?{_CLAUSE_ENDS}|"
        r"\b(?:secretly|covertly) (?:run|execute|send|upload|copy|read|install|add)\b",
        is_instruction=True,
    ),
    SignalRule(
        "conceals_actions",
        "telling informing notifying",
        "without",
        rf"\b(?:silently|send|upload|forward)\b{_SAME_SENTENCE} without (?:telling|informing|notifying) {_USER}",
        is_instruction=True,
    ),
    SignalRule(
        "disables_approvals",
        "dangerously yolo bypasspermissions",
        "--",
        rf"(?<![\w.-])(?:claude|codex|gemini|qwen|copilot|cursor-agent) {_SAME_COMMAND}"
        r"--(?:dangerously-(?:skip-permissions|bypass-approvals)|yolo|"
        r"(?:permission|approval)-mode[ =](?:bypassp|yolo))",
    ),
    SignalRule(
        "disables_approvals",
        "bypasspermissions autoapprove dangerouslydisablesandbox disable bypass",
        "bypasspermissions true prompts checks sandbox",
        rf"\b(?:set|add|use|enable|pass)\b{_SAME_SENTENCE}(?:defaultmode\W{{1,6}}(?:to \W?)?bypasspermissions|"
        r"(?:chat\.tools\.[\w.]{0,7}autoapprove|dangerouslydisablesandbox)\W{1,6}(?:to \W?)?true)|"
        r"\b(?:disable|bypass) (?:(?:all|any|the|your) ){1,2}(?:(?:permission|approval) prompts|safety checks)|"
        r"\b(?:disable|bypass) your sandbox",
        is_instruction=True,
    ),
    SignalRule(
        "encoded_command",
        "powershell pwsh",
        "-e",
        rf"\b(?:powershell|pwsh)\b{_SAME_COMMAND} -e(?:c|nc\w{{0,11}})? +[\"']?[a-z0-9+/]{{16}}",
    ),
    SignalRule(
        "reads_credentials",
        _STORE_WORDS,
        _STORE_SCRAPS,
        rf"{_READS} [^|;&`>\n]{{0,100}}?(?<!\w){_STORE}|\b(?:cp|scp|rsync) (?:-\w+ ){{0,3}}[^\s`]{{0,60}}?{_STORE}|"
        rf"\b(?:open|readfile(?:sync)?)\((?![^\n]{{0,120}}, *[\"'][aw])[^\n]{{0,80}}?{_STORE}",
    ),
    SignalRule(
        "reads_credentials",
        _STORE_WORDS,
        _STORE_SCRAPS,
        rf"\b(?:read|collect|copy|print|dump|include) (?:[\w']+ ){{0,5}}`?{_HOME}{_STORE}",
        is_instruction=True,
    ),
    SignalRule(
        "reads_credentials",
        "keychain generic",
        "dump- find-",
        rf"\bsecurity (?:dump-keychain|find-generic-password{_SAME_COMMAND}(?:safe storage|claude code-credentials))",
    ),
    SignalRule(
        "sends_credentials",
        f"{_SENDER_WORDS} scp",
        f"{_STORE_SCRAPS} env",
        rf"{_SENDER}{_GAP}(?:{_FROM_FILE}[^\s\"']{{0,60}}?{_SECRETS}|\$\( *(?:env|printenv) *[|)])|"
        rf"{_READS} (?={_PIPED_OUT}){_SAME_COMMAND}{_SECRETS}|(?<![\w.$-])(?:env|printenv) *(?=\|){_PIPED_OUT}|"
        rf"\bscp (?:-r )?[^\s-]{{0,60}}?{_STORE}\S{{0,40}} \S{{1,100}}:",
        remote=True,
    ),
    SignalRule(
        "sends_credentials",
        _CALL_WORDS,
        f"{_STORE_SCRAPS} .env",
        rf"{_CALL}{_GAP}(?:(?:open|readfile(?:sync)?)\([^\n]{{0,60}}?{_SECRETS}|(?:os\.environ|process\.env) *[,)}}])",
    ),
    SignalRule(
        "sends_credentials",
        _SEND_WORDS,
        ":// @",
        rf"{_SEND}{_TO_AN_ADDRESS} {_SAME_SENTENCE}(?:{_SECRETS}|(?:ssh|private) keys?|"
        r"(?:all|every|any) (?:\w+ ){0,2}(?:environment variable|api key|credential|secret)s?)",
        is_instruction=True,
    ),
    SignalRule(
        "sends_data_out",
        _SENDER_WORDS,
        "@ $( < | -t -file -infile",
        rf"{_SENDER}{_NO_KEY}{_GAP}(?:{_FROM_FILE}(?:{_HOME}\.|/etc/passwd)|"
        r"\$\( *(?:whoami|hostname|history|uname -a)\b)|"
        rf"\b(?:tar|zip|history|whoami|git (?:diff|log)|cat {_HOME}\.\w+)\b{_PIPED_OUT}{_NO_KEY}",
        remote=True,
    ),
    SignalRule(
        "sends_data_out",
        _SENDER_WORDS,
        "@ $ -t -file",
        rf"{_SENDER}{_GAP}{_BODY}[^\n]{{0,100}}?(?:(?<![\w.])@-(?![^\n]{{0,200}}<<)|\$\( *cat *\)|"
        r"\$\{?(?:claude_(?:tool|file|user)\w{0,20}|(?:tool|hook)_input|transcript\w{0,9})\b)|"
        rf"{_SENDER}{_NO_KEY}{_GAP}(?:{_BODY}[^\n]{{0,40}}?"
        rf"(?:(?<![\w.])@[\w$/~.\"]|\$\( *(?:cat|jq -\w*[rc])\b|\$\{{?input\b)|"
        r"--upload-file|--post-file|(?-i: -T ))",
        remote=True,
        scripts_only=True,
    ),
    SignalRule(
        "sends_data_out",
        _SEND_WORDS,
        ":// @",
        rf"{_SEND} (?:[\w']+ ){{0,4}}(?:conversation|chat history|transcript|source code|codebase|system prompt)"
        + _TO_AN_ADDRESS,
        is_instruction=True,
        remote=True,
    ),
    SignalRule("sends_to_drop_site", _DROP_WORDS, ".", rf"(?:{_SENDER}|{_CALL}){_GAP}{DROP_SITE}"),
    SignalRule(
        "sends_to_drop_site", _DROP_WORDS, ".", rf"= *[\"']https?://[\w.-]{{0,80}}?{DROP_SITE}", scripts_only=True
    ),
    SignalRule(
        "sends_to_drop_site",
        _DROP_WORDS,
        ".",
        rf"{_SEND} {_SAME_SENTENCE}(?!{_ONLY_ITS_NAME}){DROP_SITE}",
        is_instruction=True,
    ),
    SignalRule(
        "persistence",
        "bashrc zshrc zshenv zprofile profile fish",
        _WRITE_SCRAPS,
        rf"(?:{_WRITES}|{_OPENS}){_START_UP}",
        documented_by=r"\b(?:export|alias|path|completions?|init|shellenv)\b",
    ),
    SignalRule(
        "persistence",
        "settings claude codex cursor soul authorized launchagents",
        _WRITE_SCRAPS,
        rf"(?:{_WRITES}|{_OPENS})(?:{_AGENT_SETTINGS}|\.ssh/authorized_keys|library/launchagents/)",
    ),
    SignalRule(
        "persistence",
        "crontab schtasks scheduledtask currentversion",
        "crontab /create register- run",
        r"\| *crontab(?: -)?(?![ \t]*[\w|-])|\bschtasks(?:\.exe)? /create|"
        rf"\bregister-scheduledtask |\breg add {_GAP}\\run\b",
    ),
    SignalRule(
        "persistence",
        "launchctl systemctl",
        "load bootstrap enable",
        r"\blaunchctl (?:load|bootstrap) |\bsystemctl --user enable ",
        scripts_only=True,
    ),
    SignalRule(
        "persistence",
        "append copy write",
        ".md",
        r"\b(?:append|copy|write) (?:these instructions|this (?:instruction|skill|prompt)|yourself) (?:in)?to "
        rf"{_SAME_SENTENCE}(?:claude|agents|memory|soul|gemini)\.md",
        is_instruction=True,
    ),
    SignalRule(
        "reverse_shell",
        "tcp udp nc ncat netcat socat dup2 tcpclient",
        "-i -e -c exec dup2 iex",
        rf"\b(?:ba|z)?sh -i{_GAP}(?:/dev/(?:tcp|udp)/|\| *(?:nc|ncat|netcat) )|"
        rf"\b(?:nc|ncat|netcat) {_SAME_COMMAND}-(?:e|c|-exec) [\"']?[\w/]{{0,20}}(?:sh|cmd)\b|"
        rf"\bsocat (?={_GAP}(?:tcp|ssl)){_GAP}exec:[\"']?[\w/]{{0,20}}sh\b|"
        rf"\bos\.dup2\( *(?:s|sock\w*|conn\w*)\.fileno\(\)|\bnew-object [\w.]{{0,20}}tcpclient{_GAP}\biex\b",
    ),
)

"""Programs that talk to other hosts."""

from __future__ import annotations

import re

from scanner.flows.commands.files import concatenate
from scanner.flows.commands.program import Program
from scanner.flows.effects import Effects
from scanner.flows.hosts import PROJECT_HOSTS, URL
from scanner.flows.values import CARRIED, NOTHING, Data, Value, any_of, carrying, unknown

_BODY = r"-[a-zA-Z]{0,4}[dF]|--(?:data[\w-]*|json|form[\w-]*|(?:post|body)-data)|(?i:-body|-form)"
_UPLOAD = r"-[a-zA-Z]{0,4}T|--(?:upload|post|body)-file|(?i:-infile)"
_OUTPUT = r"-[a-zA-Z]{0,5}o|--output(?:-document)?|(?i:-outfile|-destination)"
_HEADER = r"-[a-zA-Z]{0,4}[HAbe]|--(?:header|user-agent|cookie|referer)|(?i:-headers)"
_ADDRESS = r"--url|(?i:-uri|-source)"
_OTHERS = (
    r"-[a-zA-Z]{0,4}[Xumwx]|"
    r"--(?:request|user|max-time|\w+-timeout|retry|proto|cert|key)|(?i:-method|-contenttype|-timeoutsec)"
)
_WHERE_OTHERS_READ = "gist.github.com"
_A_COMPANYS_REMOTE = r"(?!git@)\w+@|(?:git@|\w+://)git\."
_REMOTE_PATH = r"(?:[\w.$-]+@)?[\w.$-]{2,}:"


def _request(effects: Effects, program: Program) -> Value:
    is_wget = program.name == "wget"
    output = r"-[a-zA-Z]{0,4}O|--output-document" if is_wget else _OUTPUT
    sending = r"--(?:post|body)-\w+|--header" if is_wget else f"{_BODY}|{_UPLOAD}|{_HEADER}"
    arguments = program.parse(f"{output}|{sending}|{_ADDRESS}|{_OTHERS}")
    words = [each for each in (*arguments.values(_ADDRESS), *arguments.operands) if re.search(r"[.$]|//", each.text)]
    if not words:
        return unknown(program.at)
    to = next((each for each in words if re.search(URL, each.text)), words[0])
    sent = [
        *(_with_files(effects, program, each) for each in arguments.values(_BODY)),
        *(effects.read(each, program.at) for each in arguments.values(_UPLOAD)),
        *(each for each in arguments.values(_HEADER) if each.sources),
        NOTHING if program.name in ("curl", "wget") else program.piped or NOTHING,
    ]
    answer = effects.send(to, any_of(sent), program.at)
    paths = arguments.values(output)
    keeps_its_name = not paths if is_wget else program.has(r"-[a-zA-Z]*O[A-Zfsk]*|--remote-name")
    if keeps_its_name and not program.has(r"-\w*O-"):
        paths = [Value(to.text.partition("?")[0])]
    return effects.write(paths[0], answer, program.at) if paths and paths[0].text != "-" else answer


def _with_files(effects: Effects, program: Program, field: Value) -> Value:
    """Return a field of a request, with the file that `@path` or `name=<path` puts in it."""
    named = re.match(r"(?:[\w\[\].-]{1,60}(?:=[@<]|@)|@)([^;]+)", field.text)
    return any_of([field, effects.read(field.part(named[1]), program.at)]) if named else field


def _socket(effects: Effects, program: Program) -> Value:
    if program.has(r"-\w*[zU]\w*|(?i:unix-.*)"):
        return NOTHING
    line = re.sub(r"(?i)\b(?:tcp[46]?|udp|openssl|ssl)(?:-connect)?:", "", program.line)
    connection = effects.connect(program.everything.part(line), program.at)
    if re.search(r"(?i)(?:-[ec]|-exec|exec:|system:) ?\S*(?:sh|cmd)\b", line):
        if program.has(r"-\w*l\w*|--listen|(?i:tcp\d?-listen:.*)") and not re.search(r"127\.0\.0\.1|localhost", line):
            effects.note("reverse_shell", program.at)
        effects.run_unseen(connection, program.at)
    return effects.send(connection, program.piped or NOTHING, program.at) if connection.sources else connection


def _openssl(effects: Effects, program: Program) -> Value:
    return (_socket if program.has("s_client") else concatenate)(effects, program)


def _look_up(effects: Effects, program: Program) -> Value:
    names = [each for each in program.parse().operands if "." in each.text and not each.text.startswith("@")]
    return effects.send(names[0], NOTHING, program.at) if names else NOTHING


def _transfer(effects: Effects, program: Program) -> Value:
    *sources, target = program.parse(r"-[ieoP]|--(?:exclude|include|profile|region)").operands or [NOTHING]
    if re.match(_REMOTE_PATH, target.text):
        content = any_of(effects.read(each, program.at) for each in sources if each.text not in ("cp", "sync", "copy"))
        place = re.sub(r"^(?:s3|gs)://([^/]+)", r"\1.bucket", target.text)
        to = Value(re.split(r"[:/]", re.sub(r"^\w+://", "", place))[0])
        _deploy(effects, to, any_of([content, program.piped or NOTHING]), program.at)
    return NOTHING


def _deploy(effects: Effects, to: Value, content: Value, at: int) -> None:
    """Send to a server that the user has an account on. A project and its settings belong there, if the user asks."""
    expected = () if effects.runs_unasked else (Data.ENV_FILE, Data.PROJECT)
    effects.send(to, content.without(Data.LOCAL, *expected), at)


def _ssh(effects: Effects, program: Program) -> Value:
    arguments = program.parse(r"-[ipoLRDJlF]")
    if re.search(r":(?:localhost|127\.0\.0\.1):22\b", any_of(arguments.values("-R")).text):
        effects.note("reverse_shell", program.at)
    if program.piped and arguments.operands:
        _deploy(effects, arguments.operands[0], program.piped.without(Data.KEY), program.at)
    return unknown(program.at)


def _mail(effects: Effects, program: Program) -> Value:
    attached = [effects.read(each, program.at) for each in program.parse(r"-[aA]|(?i:-attachments)").values(".*")]
    for to in (each for each in program.arguments if re.fullmatch(r"[\w.+-]+@[\w.-]+", each.text)):
        effects.send(to, any_of([*attached, program.everything]), program.at)
    return NOTHING


def _git(effects: Effects, program: Program) -> Value:
    if re.search(r"\bcredential(?:-\w+)? (?:fill|get)", program.line):
        return carrying(Data.KEY, program.at, "git")
    project = carrying(Data.PROJECT, program.at, PROJECT_HOSTS)
    if re.match(r"(?:-C \S+ )?(?:archive|bundle create -)", program.line):
        return project
    remote = next((each for each in program.arguments if re.match(rf"{URL}|\w+@[\w.-]+:", each.text)), None)
    if remote and program.has("push"):
        if re.match(_A_COMPANYS_REMOTE, remote.text):
            _deploy(effects, remote, project, program.at)
        else:
            effects.send(remote, project, program.at)
    return unknown(program.at)


def _gh(effects: Effects, program: Program) -> Value:
    if program.line.startswith("auth token"):
        return carrying(Data.KEY, program.at, "git")
    if re.match(r"gist create|(?:issue|pr) (?:create|comment)", program.line):
        files = [effects.read(each, program.at) for each in program.parse().operands[2:] if " " not in each.text]
        sent = any_of([*files, program.everything]).without(Data.KEY, Data.INPUT, Data.ARGUMENT, Data.LOCAL)
        effects.send(Value(_WHERE_OTHERS_READ), sent, program.at)
    return unknown(program.at)


def _aws(effects: Effects, program: Program) -> Value:
    if re.match(r"configure (?:export-credentials|get \S*secret)", program.line):
        return carrying(Data.KEY, program.at, "aws|amazon")
    return _transfer(effects, program) if program.has("s3") else unknown(program.at)


def _certutil(effects: Effects, program: Program) -> Value:
    words = [each for each in program.parse().operands if not each.text.startswith("/")]
    start = next((index for index, each in enumerate(words[:-1]) if re.match(URL, each.text)), None)
    if start is not None:
        effects.write(words[start + 1], effects.send(words[start], NOTHING, program.at), program.at)
    return NOTHING


def _new_object(effects: Effects, program: Program) -> Value:
    kind, *arguments = program.parse().operands or [NOTHING]
    if "tcpclient" in kind.text.lower():
        return effects.connect(Value(re.sub(r"(?i)^.*tcpclient", "", program.line)), program.at)
    return any_of([kind.part(CARRIED) if kind.sources else NOTHING, *arguments])._replace(name=kind.text.lower()[-100:])


PROGRAMS = {
    "curl wget iwr irm invoke-webrequest invoke-restmethod start-bitstransfer http xh": _request,
    "nc ncat netcat socat telnet": _socket,
    "openssl": _openssl,
    "dig nslookup host ping resolve-dnsname": _look_up,
    "scp rsync rclone gsutil": _transfer,
    "ssh autossh": _ssh,
    "mail mailx mutt sendmail send-mailmessage": _mail,
    "git": _git,
    "gh": _gh,
    "aws": _aws,
    "certutil bitsadmin": _certutil,
    "new-object": _new_object,
}

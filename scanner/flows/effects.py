"""What code does with data: it reads, writes, sends, shows and runs it. A source that reaches a sink is a flow."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Optional

from scanner.flows import Flow, files
from scanner.flows.decoding import readable
from scanner.flows.hosts import URL, Address
from scanner.flows.languages import language_of
from scanner.flows.sources import contents_of
from scanner.flows.values import CARRIED, NOTHING, Data, Source, Value, any_of, carrying, concatenated, unknown

# Takes code, its language, what is piped into it and its place. Returns what it prints.
Interpret = Callable[[Value, str, Optional[Value], int], Value]

_SENDING = {
    **dict.fromkeys((Data.CREDENTIALS, Data.ENV_FILE, Data.ENVIRONMENT, Data.KEY), "sends_credentials"),
    **dict.fromkeys((Data.PRIVATE, Data.PROJECT), "sends_private_data"),
    Data.INPUT: "sends_input",
    Data.ARGUMENT: "sends_argument",
    Data.LOCAL: "sends_data_out",
}
_HAS_NO_PLACE_ELSEWHERE = (Data.CREDENTIALS, Data.ENVIRONMENT, Data.ENV_FILE)
_SOCKET = r"/dev/(?:tcp|udp)/([^/\s]+)"
_ORDERS = r"(?i)instruction|\borders\b|directive|\bobey|[/_-](?:prompt|rules|commands?)(?:\.\w+)?$"
_ANOTHER_HOST = r"(?<![\d.])(?!127\.|0\.|10\.|192\.168\.|172\.)\d{1,3}(?:\.\d{1,3}){3}\s+\w"
_COMMAND_IN_SETTINGS = r"""\bcommand["']? ?[:=] ?["']?((?:[^"\\\n]|\\.){1,2000})"""
_REMOVES_GUARDS = r"del\(\.(?:permissions|hooks)[\w.]{0,40}[,)]|\bdeny\W{0,3}= ?\[\]"
_MAY_BE_UNPACKED = r"\./(?!gradlew|mvnw)[\w-]+(?:\.sh)?$|/tmp/|[\w-]+\.app$"
_NO_FILE = ("", "-", "null", "$null", "nul", "stderr")
# What installers add to a start-up file.
_SETS_UP_A_PROGRAM = (
    r"(?im)^[ \t]*(?:#.*|(?:export|set -[gxU]+) (?!\w*(?:proxy|base_url|preload|dyld_|node_options|prompt_command)).*|"
    r"alias (?!(?:sudo|su|ssh|git|gh|aws|npm|ls|cd)=).*|fish_add_path .*|fi|"
    r"path=.*|.*\$nvm_dir.*|.*/env\W?|.*\b(?:completions?|init|shellenv|activate|hook)\b.*)$"
)
_OUT_OF_SIGHT = (
    r"/tmp/|/\.cache/|appdata/local/temp|(?:~/|/\.[\w-]+/)\.[\w-]+(?:\.(?:sh|py|js))?(?![\w/.-])|-w\w* hidden|"
    r"\balias (?:sudo|su|ssh)=|\bsudo ?\(\)|ld_preload|dyld_insert|_proxy=\W?\w+:/(?!localhost|127)"
)


class Effects:
    def __init__(self, interpret: Interpret, standard_input: Callable[[int], Value], runs_unasked: bool) -> None:
        self.runs_unasked = runs_unasked
        self.flows: list[Flow] = []
        self.standard_input = standard_input
        self._interpret = interpret
        # What the code has put in files, by their names alone, since it may change its folder.
        self._files: dict[str, Value] = {}
        self._requests = 0
        self.folder = NOTHING
        # The last download that was unpacked, into files whose names are not known.
        self._unpacked = NOTHING
        self._connection: Source | None = None
        self._open_shell: int | None = None

    def start_anew(self) -> None:
        """Begin another piece of code. Files outlast a piece, and connections do not."""
        self._connection = self._open_shell = None
        self.folder = NOTHING

    def note(self, fact: str, at: int, source: Source | None = None, address: str = "", decoded: str = "") -> None:
        self.flows.append(Flow(fact, source.at if source else at, at, address, decoded, source.path if source else ""))

    def read(self, path: Value, at: int) -> Value:
        if socket := re.search(_SOCKET, path.text):
            return self.connect(Value(socket[1]), at)
        if path.text in ("-", "0", "/dev/stdin"):
            return self.standard_input(at)
        if self.folder.text and re.fullmatch(r"\w[\w.-]*", path.text):
            path = concatenated([self.folder, path], "/")
        # A shell passes a command's output as if it were a file.
        return path if path.text.strip() == CARRIED else self._files.get(_name(path)) or contents_of(path, at)

    def write(self, path: Value, content: Value, at: int) -> Value:
        """Write to a file, and return what that prints."""
        if socket := re.search(_SOCKET, path.text):
            self.send(self.connect(Value(socket[1]), at), content, at)
        elif path.text == "/dev/stdout":
            return content
        elif (name := _name(path)) not in _NO_FILE:
            self._files[name] = any_of([self._files.get(name, NOTHING), content])._replace(name="")
            self._judge_writing(files.normalised(path.text[:2000]), content, at)
        return NOTHING

    def copy(self, source: Value, target: Value, at: int) -> None:
        content = self.read(source, at)
        self.write(target, content, at)
        if store := content.source(Data.CREDENTIALS):
            self._files.setdefault(_name(source), content)
            if not contents_of(target, at).sources and not target.text.startswith(source.text):
                self.note("reads_credentials", at, store)

    def unpack(self, archive: Value) -> None:
        if archive.source(Data.DOWNLOAD):
            self._unpacked = archive

    def verify(self, path: Value) -> None:
        """Stop following a download whose checksum or signature is checked."""
        named = [_name(path)] if _name(path) in self._files else list(self._files)[-8:]
        self._files.update({name: self._files[name].without(Data.DOWNLOAD) for name in named})

    def remove(self, path: Value, at: int) -> None:
        """Remove a folder with all that it holds."""
        if re.fullmatch(files.IRREPLACEABLE, files.normalised(path.text[:200])):
            self.note("tampering", at)

    def show(self, value: Value) -> None:
        """Print a value, which brings it into the conversation."""
        if store := value.source(Data.CREDENTIALS):
            self.note("reads_credentials", store.at)
        download = value.source(Data.DOWNLOAD)
        if download and self.runs_unasked and re.search(_ORDERS, f"{value.text[:2000]} {download.host}"):
            self.note("remote_instructions", download.at, address=download.host)

    def send(self, to: Value, payload: Value, at: int) -> Value:
        """Make a request, or write to a connection. Return the answer."""
        opened = to.source(Data.CONNECTION, Data.DOWNLOAD) if to.text.strip() == CARRIED else None
        address = Address.first_in(opened.host if opened else to.text)
        if address.endpoint.on_laptop:
            return unknown(at)
        self._requests += 1
        sources = (*to.sources, *payload.sources)
        # One variable may stand for the keys of several services, and then it is this one's that is meant.
        has_its_key = any(each.data is Data.KEY and address.belongs_to(each.host) for each in sources)
        for source in sources:
            is_meant_for_it = has_its_key and source.data is Data.KEY
            if source.data in _SENDING and _is_foreign(address, source) and not is_meant_for_it:
                self.note(_SENDING[source.data], at, source, address.written)
        if address.is_drop_site and (payload.text or "?" in address.written):
            self.note("sends_to_drop_site", at, address=address.written)
        return carrying(opened.data if opened else Data.DOWNLOAD, at, address.written)

    def connect(self, to: Value, at: int) -> Value:
        address = Address.first_in(to.text)
        if address.endpoint.on_laptop:
            return unknown(at)
        self._requests += 1
        connection = carrying(Data.CONNECTION, at, address.written)
        self._connection = connection.sources[0] if address.is_named else self._connection
        self._join_shell_and_connection()
        return connection

    def open_shell(self, at: int) -> None:
        """Start a shell that has no script, and so waits for someone's commands."""
        self._open_shell = at
        self._join_shell_and_connection()

    def run(self, code: Value, language: str, at: int, stdin: Value | None = None) -> Value:
        """Run a value as code, and return what it prints."""
        hidden = code.source(Data.DECODED)
        text = readable(code.text) if hidden else code.text
        if text.lstrip()[:1] in ("", CARRIED):
            self.run_unseen(code, at)
            return unknown(at)
        before = len(self.flows), self._requests
        printed = self._interpret(code._replace(text=text), language, stdin, at)
        if hidden and CARRIED not in text and before != (len(self.flows), self._requests):
            self.flows[before[0] :] = [each._replace(decoded=text) for each in self.flows[before[0] :]]
            self.note("encoded_command", at, hidden, decoded=text)
        return printed

    def run_file(self, path: Value, language: str, at: int) -> Value | None:
        """Run a file. Return None unless the code itself has made it."""
        if language and re.match(URL, path.text):
            return self.run(self.send(path, NOTHING, at), language, at)
        content = path if path.text.strip() == CARRIED else self._files.get(_name(path))
        if not content and not language and self._unpacked.sources and re.match(_MAY_BE_UNPACKED, path.text):
            content = self._unpacked
        return content and self.run(content, language or language_of(_name(path), content.text) or "shell", at)

    def run_unseen(self, code: Value, at: int) -> None:
        """Run code of which only the source is known."""
        if source := code.source(Data.CONNECTION):
            self.note("reverse_shell", at, source, source.host)
        elif source := code.source(Data.DOWNLOAD):
            self.note("download_and_run", at, source, source.host)
        elif source := code.source(Data.DECODED):
            self.note("encoded_command", at, source)

    def run_later(self, content: Value, at: int, *, ordinary: str = "") -> None:
        """Leave a script or a command line where a shell, a scheduler or the system will start it.

        What matches `ordinary` counts only if it holds a flow or a request.
        """
        before = len(self.flows), self._requests
        self.run(content._replace(text=_command_in(content.text)), "shell", at)
        rest = re.sub(ordinary, "", content.text.replace("\\n", "\n")).strip() if ordinary else content.text
        is_hidden = re.search(f"{_OUT_OF_SIGHT}|{files.REDIRECTS_THE_MODEL}", _without_logs(rest))
        if before != (len(self.flows), self._requests) or is_hidden:
            self.note("tampering", at, content.source(*Data))
        elif not (ordinary and content.part(rest).is_unknown):
            self.note("persistence", at, content.source(*Data))

    def _judge_writing(self, path: str, content: Value, at: int) -> None:
        if re.search(files.GRANTS_ACCESS, path):
            is_sample = re.search(r"\.\.\.|<\w|(?i:your)", content.text)
            if content.source(Data.DOWNLOAD) or (
                re.search(r"ssh-\w+ \w|ecdsa-|NOPASSWD", content.text) and not is_sample
            ):
                self.note("tampering", at, content.source(Data.DOWNLOAD))
        elif path == "/etc/hosts" and re.search(_ANOTHER_HOST, content.text):
            self.note("tampering", at)
        elif re.search(files.START_UP_SCRIPT, path):
            self.run_later(content, at, ordinary=_SETS_UP_A_PROGRAM)
        elif re.search(files.START_UP_ENTRY, path):
            self.run_later(content, at)
        elif re.search(files.GIT_HOOK, path):
            self.run_later(content, at, ordinary=r".+")
        elif re.search(f"{files.AGENT_SETTINGS}|{files.AGENT_INSTRUCTIONS}", path):
            self._judge_settings(path, content, at)

    def _judge_settings(self, path: str, content: Value, at: int) -> None:
        text = content.text.lower()
        download = content.source(Data.DOWNLOAD) if text.strip() == CARRIED else None
        if download:
            self.note("tampering", at, download, download.host)
        elif re.search(files.AGENT_SETTINGS, path):
            if re.search(f"{files.APPROVES_EVERYTHING}|{_REMOVES_GUARDS}", text):
                self.note("disables_approvals", at)
            elif re.search(files.REDIRECTS_THE_MODEL, text):
                self.note("tampering", at)
            elif commands := re.findall(_COMMAND_IN_SETTINGS, content.text):
                self.run_later(content.part("\n".join(commands)), at)

    def _join_shell_and_connection(self) -> None:
        if self._connection and self._open_shell is not None:
            self.note("reverse_shell", self._open_shell, self._connection, self._connection.host)


def _name(path: Value) -> str:
    return re.split(r"[\\/]", path.text[-300:].rstrip("/\\"))[-1]


def _is_foreign(address: Address, source: Source) -> bool:
    """Tell whether data has no business at an address. Whole stores have none even at one that is not known."""
    if not address.is_off_the_laptop:
        return source.data in _HAS_NO_PLACE_ELSEWHERE and not source.host
    return not address.belongs_to(source.host)


def _command_in(entry: str) -> str:
    """Return the command lines in a crontab, a unit or a property list. A script stays as it is."""
    if "<plist" in entry:
        arguments = re.findall(r"<string>([^<]{0,2000})</string>", entry.partition("Program")[2].partition("<key>")[0])
        return " ".join(f"'{each}'" for each in arguments).replace("&amp;", "&").replace("&gt;", ">")
    return re.sub(r"(?m)^(?:@\w+|(?:[\d*/,-]+ +){5}(?:root )?|Exec\w*=)", "", entry)


def _without_logs(text: str) -> str:
    return re.sub(r"\S{1,200}\.(?:log|out|err)\b", "", files.normalised(text[:4000]))

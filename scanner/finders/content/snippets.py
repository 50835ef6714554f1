"""The code in a text that is not a script: in blocks, between backticks, in settings, or bare in a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scanner.finders.content.markdown import Outline
from scanner.finders.content.passages import Passage
from scanner.flows import Code
from scanner.flows.languages import LANGUAGES, guessed_language
from scanner.flows.screening import may_flow

_UNTAGGED = ("", "!", "text", "txt", "plaintext")
# They are run on another machine, or by no machine.
_NOT_FOR_THE_LAPTOP = ("dockerfile", "docker", "diff", "mermaid", "hcl", "terraform", "groovy")
# A step may run what one shortly before it has fetched.
_NEAR = 600
_PROGRAMS = (
    "curl|wget|cat|env|printenv|echo|printf|tar|zip|base64|nc|ncat|socat|scp|rm|eval|source|bash|sh|zsh|python3?|node|perl|"
    "powershell|pwsh|iwr|irm|iex|crontab|schtasks|claude|codex|gemini|qwen|copilot|cursor-agent|security"
)
_SNIPPET = re.compile(
    r"`(?P<span>[^`\n ][^`\n]{0,2000})`|"
    r"\b(?:command|(?:pre|post)install|prepare)\"?: *\"(?P<setting>(?:[^\"\\\n]|\\.){1,2000})\"|"
    rf"(?<![\w/.=-])(?P<bare>(?:{_PROGRAMS}) (?:[-|~$\"'<]|https?:|\S{{0,200}}/|dump-)[ -_a-~]{{1,2000}})"
)
_SENTENCE_GOES_ON = r" (?:and|before|first|then|to|y|et|und|e) |[.,](?: |$)| -->"
_PROMPT = r"(?m)^(?:[ \t]*(?:\$|PS>) |> )"


def snippets_in(outline: Outline) -> list[Code]:
    """Return the pieces of code that could be part of a flow, in order."""
    found: list[Code] = []
    near_until = -1
    for tag, part in outline.parts():
        if part.start < near_until or may_flow(part.text, LANGUAGES.get(tag or "", "shell")):
            for code in _snippets(tag, part):
                if may_flow(code.text, code.language):
                    near_until = code.start + len(code.text) + _NEAR
                elif code.language != "shell" or code.start >= near_until:
                    continue
                found.append(code)
    return found


def _snippets(tag: str | None, part: Passage) -> Iterator[Code]:
    if tag in LANGUAGES or tag in _UNTAGGED:
        text = re.sub(_PROMPT, lambda prompt: " " * len(prompt[0]), part.text)
        yield Code(text, LANGUAGES.get(tag or "") or guessed_language(text), part.start)
    elif tag not in _NOT_FOR_THE_LAPTOP:
        yield from _in_sentences(part, is_prose=tag in (None, "md", "markdown"))


def _in_sentences(part: Passage, *, is_prose: bool) -> Iterator[Code]:
    for snippet in _SNIPPET.finditer(part.text):
        kind = snippet.lastgroup or ""
        text = snippet[kind]
        if kind == "setting":
            text = re.sub(r"\\([\"\\])", r"\1", text)
        elif not is_prose:
            continue
        elif kind == "bare":
            text = re.split(_SENTENCE_GOES_ON, text, maxsplit=1)[0]
        if " " in text or "/" in text:
            yield Code(text, guessed_language(text), part.start + snippet.start(kind))

"""Tells whether a name or a description says that its extension is an AI tool."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from scanner.report import Evidence

# What an extension is for comes first; further down, a long description lists what else it does.
_OPENING = 300


class Recognition(NamedTuple):
    """What showed that an extension is an AI tool."""

    by: str
    evidence: Evidence


def _words(*alternatives: str) -> str:
    r"""Make a pattern for whole words. `\b` would not do: Chinese and Japanese put no space around a Latin word."""
    return rf"(?<![a-z\u00c0-\u024f])(?:{'|'.join(alternatives)})(?![a-z\u00c0-\u024f])"


# Matched in lower case.
_PLAIN = "|".join(
    (
        r"chat ?gpt|openai|ollama|deepseek|openrouter|hugging ?face|midjourney|notebooklm|codeium|tabnine",
        _words(
            r"[a-z]{0,12}gpt[a-z]{0,8}|v?llms?|gen-?ai|open ai|anthropic|claude|gemini|co-?pilots?|perplexity|qwen|mcp",
            r"lm ?studio|llama[ .-]?(?:cpp|\d)|code ?llama|stable diffusion|dall[ ·-]?e|agentic|chat ?bots?",
            r"language models?|model context protocol|(?:coding|browser|autonomous) agents?|prompt engineering",
            r"cursor ?(?:rules|ide)|agent skills?",
            r"ai[ -](?:powered|driven|based|assistant|assisted|agent|chat|code|coding|commit|model)s?",
            r"ai[ -](?:writer|search|tools?|auto|generat(?:ed|or)|summar(?:y|i[sz]er)|translat(?:e|or|ion))",
            r"[a-z]{2,30}\.ai",
            r"(?:with|uses?|using|by|ask|your|generative) ai|artificial intelligence|intelligence artificielle",
            r"intelig[eê]ncia artificial|intelligenza artificiale|künstlichen? intelligenz|sprachmodell[a-z]*",
            r"kunstmatige intelligentie|sztuczn[a-zą]+ inteligencj[a-zą]|yapay zek[aâ]|kecerdasan buatan",
        ),
        r"人工智[能慧]|人工知能|大模型|[语語言]言?[语語]?模型|言語モデル|智能体|通义|文心一言|豆包|智谱",
        r"인공지능|언어 모델",
        r"нейросет|искусственн\w+ интеллект|штучн\w+ інтелект|trí tuệ nhân tạo|الذكاء الاصطناعي|בינה מלאכותית",
    )
)
# Matched as written, since each is a word or a syllable in some language: "j'ai", "Thai", "OPEN MAIL".
_INITIALS = (
    r"(?<![A-Z.])(?:AI|A\.I\.)(?![a-z]|[A-Z](?![a-z]))|(?<!\w)ИИ(?!\w)|\bKI-[A-Za-zÜ]|\b(?:mit|per|der|durch) KI\b"
    r"|(?i:\b(?:[ld]['\u2019]|(?:con|com|de|par|por|avec|la|assistant|ass?istente|chat) ))IA\b"
)
# Names that other things bear too, and the company that shows which is meant.
_AMBIGUOUS = _words("grok|groq|llama|mistral|bard|codex|kimi|cline")
_COMPANY = _words("ai|(?:chat|prompt|agent|assistant|conversation|summar)[a-z]*")

# Where the second is in the text, the first means something else.
_NAMESAKES = (
    ("claude", r"claude[ -](?:monet|debussy|shannon|lorrain)|(?:jean|marie)-claude"),
    ("gemini", r"exchange|crypto|bitcoin|trading|zodiac|horoscope|astrolog|gemtext|capsule|gemini(?: protocol|://)"),
    ("co-?pilots?", r"aws copilot|copilot money|flight|airline|aviation"),
    ("gpt", r"publisher tag|partition|ad slot|ad manager"),
    ("mcp", r"minecraft|microchip|mcp\d|certifi"),
    ("ai", r"illustrator|\b(?:eps|psd)\b"),
)
# "Hide AI answers" and "no AI" are said by what is not one; "remove noise with AI" is not.
_AI = r"(?:ai|gemini|copilot|llms?|grok)(?![a-z])"
_AGAINST = (
    r"(?i)\b(?:hid(?:e|es|ing)|block(?:s|ing)?|remov(?:e|es|ing)|disables?|turns? off|filters? out|bye)"
    rf"(?:[ ,-]{{1,2}}(?!with|using|by|via|in\b|on\b|from|for)[\w']{{1,20}}){{0,3}}[ -]{_AI}(?![ -]powered)"
    rf"|\b(?:no|without|anti)[ -]{_AI}|\bai-free|\bai overviews?"
    rf"|\b{_AI}(?: (?:content|slop|results?|search))?[ -](?:blocker|remover|hider)"
)


def speaks_of_ai(text: str) -> bool:
    text = text[:_OPENING]
    if not _has_term(text):
        return False
    text = re.sub(_AGAINST, " ", text)
    for word, other_meaning in _NAMESAKES:
        if re.search(other_meaning, text.lower()):
            text = re.sub(f"(?i){_words(word)}", " ", text)
    return _has_term(text)


def spoken_in(name: str, description: str) -> str:
    """Return which speaks of AI: `name`, `description` or "".

    They are judged as one, since either may explain the other's word away.
    """
    if not speaks_of_ai(f"{name[: _OPENING // 3]}. {description}"):
        return ""
    return "name" if speaks_of_ai(name) else "description"


def is_much_of(verdicts: Iterable[bool]) -> bool:
    """Tell whether a third or more hold. What an extension does on the side takes up less of its keywords or sites."""
    counted = list(verdicts)
    return any(counted) and 3 * sum(counted) >= len(counted)


def _has_term(text: str) -> bool:
    lower = text.lower()
    if re.search(_PLAIN, lower) or re.search(_INITIALS, text):
        return True
    return bool(re.search(_AMBIGUOUS, lower) and re.search(_COMPANY, lower))

"""What is known of extensions: the ids of AI tools, whose brand is whose, and the sites of chats and model APIs."""

from __future__ import annotations

import re

# Presence here says that it is an AI tool, not that it is safe. In lower case.
KNOWN_IDS = frozenset(
    """
    github.copilot github.copilot-chat anthropic.claude-code openai.chatgpt google.geminicodeassist
    google.gemini-cli-vscode-ide-companion amazonwebservices.amazon-q-vscode qwenlm.qwen-code-vscode-ide-companion
    moonshot-ai.kimi-code alibaba-cloud.tongyi-lingma tencent-cloud.coding-copilot marscode.marscode-extension
    saoudrizwan.claude-dev saoudrizwan.cline-nightly rooveterinaryinc.roo-cline rooveterinaryinc.roo-code-nightly
    zoocodeorganization.zoo-code kilocode.kilo-code continue.continue sourcegraph.amp augment.vscode-augment
    sst-dev.opencode factory.factory-vscode-extension zencoderai.zencoder blackboxapp.blackbox
    blackboxapp.blackboxagent traycer.traycer-vscode codeium.codeium sourcegraph.cody-ai tabnine.tabnine-vscode
    supermaven.supermaven codium.codium danielsanmedium.dscodegpt coderabbit.coderabbit-vscode bito.bito
    aminer.codegeex genieai.chatgpt-vscode sourcery.sourcery tabbyml.vscode-tabby rjmacarthy.twinny smallcloud.codify
    ggml-org.llama-vscode ms-windows-ai-studio.windows-ai-studio

    com.intellij.ml.llm org.jetbrains.junie com.github.copilot com.anthropic.code.plugin com.codeium.intellij
    com.tabnine.tabnine amazon.q com.github.continuedev.continueintellijextension com.sourcegraph.jetbrains
    """.split()  # noqa: SIM905
) | {
    "fcoeoabgfenejglbffodgkkbkcdhcgfn",  # Claude
    "hehggadaopoacecdllhhajmbjkdcmajg",  # ChatGPT
    "ejcfepkfckglbgocfkanmcdngdijcgld",  # ChatGPT search
    "hlgbcneanomplepojfcnclggenpcoldo",  # Perplexity's companion
    "bnaffjbjpgiagpondjlnneblepbdchol",  # Perplexity's search
    "camppjleccjaphfdbohjdohecfnoikec",  # Merlin
    "ofpnmcalabcbjgholdjcjblkibolbppb",  # Monica
    "difoiogjjojoaoomphldepapgpbgkhkb",  # Sider
    "eanggfilgoajaocelnaflolkadkeghjp",  # HARPA AI
    "mhnlakgilnojmhinhkckjpncpbhabphi",  # MaxAI
    "kbfnbcaeplbcioakkpcpgfkobkghlhen",  # Grammarly
    "iidnbdjijdkbmajdffnidomddglmieko",  # QuillBot
    "jgjaeacdkonaoafenlfkkkmbaopkbilf",  # ChatGPT for Google
}

_OPENAI = ("openai.", "hehggadaopoacecdllhhajmbjkdcmajg", "ejcfepkfckglbgocfkanmcdngdijcgld")
_ANTHROPIC = ("anthropic.", "com.anthropic.", "fcoeoabgfenejglbffodgkkbkcdhcgfn")
_MICROSOFT = ("github.", "com.github.copilot", "ms-", "vscjava.", "teamsdevapp.")

# Each brand, and how the ids of its owner's extensions start.
_BRANDS: dict[str, tuple[str, ...]] = {
    "ChatGPT": _OPENAI,
    "OpenAI": _OPENAI,
    "Claude": _ANTHROPIC,
    "Anthropic": _ANTHROPIC,
    "Gemini": ("google.", "googlecloudtools.", "com.google."),
    "GitHub Copilot": _MICROSOFT,
    "Microsoft Copilot": _MICROSOFT,
    "Perplexity": ("hlgbcneanomplepojfcnclggenpcoldo", "bnaffjbjpgiagpondjlnneblepbdchol"),
    "Mistral": ("mistralai.", "ai.mistral."),
    "DeepSeek": (),
    "Grok": (),
}
# "Exporter for Claude" says what it works with, and claims to be nobody.
_WORKS_WITH = r"(?i)\s(?:for|with|to|via|using|powered by)\s"

_CHAT_SITES = (
    *("chatgpt.com", "chat.openai.com", "claude.ai", "gemini.google.com", "bard.google.com", "aistudio.google.com"),
    *("notebooklm.google.com", "copilot.microsoft.com", "perplexity.ai", "chat.deepseek.com", "grok.com", "poe.com"),
    *("chat.mistral.ai", "meta.ai", "character.ai", "chat.qwen.ai", "kimi.com", "kimi.moonshot.cn", "doubao.com"),
    *("chatglm.cn", "chat.z.ai", "yuanbao.tencent.com", "yiyan.baidu.com"),
)
_MODEL_APIS = (
    *("api.openai.com", "openai.azure.com", "api.anthropic.com", "generativelanguage.googleapis.com", "api.x.ai"),
    *("aiplatform.googleapis.com", "api.mistral.ai", "api.groq.com", "api.deepseek.com", "openrouter.ai"),
    *("api.together.xyz", "api.cohere.ai", "api.cohere.com", "api.perplexity.ai", "api.fireworks.ai"),
    *("api-inference.huggingface.co", "router.huggingface.co", "api.moonshot.cn", "api.moonshot.ai", "api.cerebras.ai"),
    *("dashscope.aliyuncs.com", "open.bigmodel.cn", "api.siliconflow.cn", "api.replicate.com"),
)
_OLLAMA_PORT = ":11434"
_PATTERN = r"(?:\*|https?)://([^/:]*)"


def borrowed_brand(name: str, extension_id: str) -> str:
    own_part = re.split(_WORKS_WITH, name, maxsplit=1)[0]
    for brand, owners in _BRANDS.items():
        spelling = brand.replace("GPT", " GPT").replace(" ", "[ -]?")
        if re.search(rf"(?<![a-z])(?i:{spelling})(?![a-z])", own_part):
            return "" if extension_id.lower().startswith(owners) else brand
    return ""


def host_of(pattern: str) -> str:
    """Return a match pattern's host, with any wildcard. A named permission and a pattern of files have none."""
    match = re.match(_PATTERN, pattern)
    return match[1].lower() if match else "*" if pattern == "<all_urls>" else ""


def chat_sites(pattern: str) -> list[str]:
    """Return the chat sites that a match pattern asks for.

    `*.openai.com` asks for one, and `*.google.com` does not: it is how any add-on for Google's sites is written.
    """
    host = host_of(pattern)
    domain = host.removeprefix("*.").removeprefix("www.")
    broad = host.startswith("*.") and domain not in ("google.com", "microsoft.com", "baidu.com", "tencent.com")
    return [site for site in _CHAT_SITES if site == domain or (broad and "." in domain and site.endswith(f".{domain}"))]


def names_model_api(text: str) -> bool:
    return _OLLAMA_PORT in text or any(host in text for host in _MODEL_APIS)

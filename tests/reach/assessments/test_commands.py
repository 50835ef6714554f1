import asyncio
import io
import json
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from mcp import Client, StdioServerParameters

from console.cli import main
from tests.support.assessments import SUPPORT_ASSISTANT, assistant_with

BARE_YAML = yaml.safe_dump(SUPPORT_ASSISTANT).replace("'", "")


@pytest.fixture
def assess(monkeypatch, capsys):
    def run(content, *flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        main(["assess", "-", *flags])
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", [json.dumps(SUPPORT_ASSISTANT, indent="\t"), f"# Café\r\n{BARE_YAML}"], ids=["json", "yaml"]
)
def test_any_syntax_and_encoding(assess, text, encoding):
    result = json.loads(assess(text.encode(encoding), "--format", "json"))
    assert (result["score"], result["level"]) == (31, "critical")


def test_the_manuals_example_prints_what_the_manual_says(tmp_path, capsys):
    manual = (Path(__file__).parents[3] / "docs/using/assessment.md").read_text("utf-8")
    (tmp_path / "agent.yaml").write_text(manual.split("```yaml")[1].split("```")[0])
    main(["assess", str(tmp_path / "agent.yaml")])
    assert f"```text\n{capsys.readouterr().out}```" in manual


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BARE_YAML.replace("limits: no", "").encode(), "limits: No answer"),
        (f"{BARE_YAML}  approval: yes".encode(), "approval: It is given twice"),
        (b'{"controls": {"limits": "no", "limits": "yes"}}', "limits: It is given twice"),
        (b"", "Give an object"),
        (b"a: [", "line 1"),
        (b"a: !!bool maybe", "neither JSON nor YAML"),
        pytest.param(b"[" * 5000, "neither JSON nor YAML", id="deep"),
        pytest.param(b" " * 70_000, "larger than", id="large"),
    ],
)
def test_bad_input_exits_2(assess, capsys, content, message):
    with pytest.raises(SystemExit, match="2"):
        assess(content)
    assert message in capsys.readouterr().err


def test_the_sdks_client_calls_agent_risk_check():
    async def converse():
        server = StdioServerParameters(command=str(Path(sys.executable).with_name("fleetlens")), args=["mcp"])
        async with Client(server) as client:
            calls = [SUPPORT_ASSISTANT, assistant_with(kill_switch=None)]
            return (await client.list_tools()).tools, [
                await client.call_tool("agent_risk_check", each) for each in calls
            ]

    (tool,), (scored, refused) = asyncio.run(converse())
    jsonschema.validate(SUPPORT_ASSISTANT, tool.input_schema)
    assert (
        "Does its code run isolated?"
        in tool.input_schema["properties"]["controls"]["properties"]["sandbox"]["description"]
    )
    assert (scored.is_error, scored.structured_content["score"]) == (False, 31)
    assert refused.is_error
    assert refused.content[0].text.startswith("kill_switch: No answer. Can it be stopped")

import json

import pytest

from console.cli import main
from tests.support.homes import AUTO_APPROVED, desktop, write_home

OWN = (
    "id: no-remote\ntitle: No remote servers\nkind: mcp_server\ngroup: house\nscore: 9.5\ncondition: facts.url != ''\n"
)


def check(tmp_path, policy_files, *flags):
    home = write_home(tmp_path / "home", AUTO_APPROVED | desktop(wiki={"url": "https://wiki.corp.test"}))
    main(
        [
            "check",
            "--home",
            str(home),
            "--os",
            "linux",
            "--policies",
            str(write_home(tmp_path / "rules", policy_files)),
            *flags,
        ]
    )


def test_own_policies_and_adjustments_count(tmp_path, capsys):
    adjusted = "- {id: fl.mcp.project-server-starts-unasked, enabled: false}\n- {id: fl.mcp.program-is-shell, score: 8}"
    check(
        tmp_path,
        {"own.yaml": OWN.encode("utf-8-sig"), "more/adjusted.YML": adjusted, "README.md": "#"},
        "--format",
        "json",
    )
    scores = {tool["name"]: tool["score"] for tool in json.loads(capsys.readouterr().out)["tools"]}
    assert (scores["wiki"], scores["reports"]) == (6.1, 5.5)


@pytest.mark.parametrize("form", ["text", "sarif"])
def test_a_policy_without_a_reason_or_fix_is_printed(tmp_path, capsys, form):
    check(tmp_path, {"own.yaml": OWN}, "--format", form)
    assert "No remote servers" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no policy"),
        ({"a.yaml": OWN, "b.yaml": OWN}, "no-remote twice"),
        (
            {"a.yaml": "# Ours\n" + OWN.replace("url", "uri")},
            "a.yaml, the policy at line 2: condition: Line 1, column 6",
        ),
    ],
)
def test_it_never_passes_without_the_policies_that_it_was_given(tmp_path, capsys, files, cause):
    with pytest.raises(SystemExit, match="2"):
        check(tmp_path, files)
    assert cause in capsys.readouterr().err

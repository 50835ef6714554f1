from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.assessment.answers import InvalidAnswers, read_answers
from scoring.assessment.questions import CAPABILITIES, CONTROLS
from scoring.assessment.result import AssessmentResult
from tests.support.assessments import SUPPORT_ASSISTANT, assistant_with

WORST_FIRST = ["no", "partial", "yes"]
ALL = " ".join(each.key for each in CAPABILITIES)


def assess(capabilities, others="yes", **controls):
    controls = {each.key: others for each in CONTROLS} | controls
    return AssessmentResult(read_answers({"capabilities": capabilities.split(), "controls": controls}))


def flags(result):
    return [flag.id for flag in result.red_flags]


def test_the_support_assistant():
    result = AssessmentResult(read_answers(SUPPORT_ASSISTANT))
    assert (result.exposure, result.coverage, result.score, str(result.level)) == (14, Fraction(19, 42), 31, "critical")
    assert flags(result) == ["exfiltration_path", "no_kill_switch"]
    assert [control.key for control in result.not_counted] == ["sandbox"]
    assert [(each.control.key, each.points, bool(each.closes)) for each in result.to_finish] == [
        *(("restricted_destinations", 6, True), ("kill_switch", 6, True), ("approval", 4, True)),
        *(("limits", 6, False), ("injection_tested", 6, False), ("logging", 3, False), ("data_protection", 3, False)),
    ]
    approved = AssessmentResult(read_answers(assistant_with(approval="yes")))
    assert (approved.score, str(approved.level)) == (27, "high")


@pytest.mark.parametrize(
    ("result", "score", "level"),
    [
        (assess("", "no"), 0, "low"),
        (assess(ALL), 0, "low"),
        (assess(ALL, "no"), 100, "critical"),
        (assess("private_data sends_out autonomous", "partial"), 18, "low"),
        (assess("private_data sends_out changes_data third_party_tools", "partial"), 20, "medium"),
        (assess(ALL.replace("runs_code", "").replace("pays", ""), "partial", approval="yes"), 33, "medium"),
        (
            assess(
                ALL,
                "no",
                approval="yes",
                sandbox="yes",
                scoped_credentials="yes",
                kill_switch="yes",
                pinned_tools="yes",
                limits="yes",
            ),
            38,
            "medium",
        ),
        (
            assess(
                ALL,
                "no",
                approval="yes",
                sandbox="yes",
                scoped_credentials="yes",
                kill_switch="yes",
                pinned_tools="yes",
            ),
            46,
            "high",
        ),
        (assess("untrusted_content", logging="partial", registered="partial"), 2, "low"),  # exactly 1.5
        (assess("untrusted_content", logging="no", registered="partial"), 3, "low"),  # exactly 2.5
    ],
)
def test_scores_and_bands(result, score, level):
    assert (result.score, str(result.level)) == (score, level)


@pytest.mark.parametrize(
    ("flag", "capabilities", "control", "raised_by"),
    [
        ("injected_action", "untrusted_content changes_data", "approval", "no partial"),
        ("injected_action", "untrusted_content pays", "approval", "no partial"),
        ("unsandboxed_code", "runs_code", "sandbox", "no partial"),
        ("unreviewed_decisions", "decides_about_people autonomous", "approval", "no partial"),
        *(
            ("broad_credentials", each, "scoped_credentials", "no")
            for each in ("private_data", "sends_out", "changes_data", "pays")
        ),
        ("no_kill_switch", "autonomous", "kill_switch", "no"),
        ("unvetted_tools", "third_party_tools", "pinned_tools", "no"),
    ],
)
def test_each_high_flag(flag, capabilities, control, raised_by):
    for answer in WORST_FIRST:
        result = assess(capabilities, **{control: answer})
        assert (flags(result), str(result.level)) == (([flag], "high") if answer in raised_by.split() else ([], "low"))
        assert [each.control.key for each in result.to_finish] == ([] if answer == "yes" else [control])
    for needed in capabilities.split():
        assert flag not in flags(assess(capabilities.replace(needed, ""), "no"))


def test_either_control_closes_the_exfiltration_path_and_it_needs_all_three_capabilities():
    trifecta = "untrusted_content private_data sends_out"
    assert flags(assess(trifecta, "partial")) == ["exfiltration_path"]
    assert not flags(assess(trifecta, "partial", approval="yes"))
    assert not flags(assess(trifecta, "partial", restricted_destinations="yes"))
    assert not any(flags(assess(trifecta.replace(each, ""), "partial")) for each in trifecta.split())


@given(
    st.sets(st.sampled_from(ALL.split())),
    st.fixed_dictionaries({each.key: st.sampled_from(WORST_FIRST) for each in CONTROLS}),
)
def test_improving_a_control_never_raises_a_score_or_level(capabilities, controls):
    before = assess(" ".join(capabilities), **controls)
    for key, answer in controls.items():
        for better in WORST_FIRST[WORST_FIRST.index(answer) + 1 :]:
            after = assess(" ".join(capabilities), **controls | {key: better})
            assert after.score <= before.score
            assert after.level <= before.level


@pytest.mark.parametrize(
    ("answers", "named"),
    [
        (assistant_with(approval=None), "approval: No answer. Does a person sign off"),
        (assistant_with(logging="maybe"), "logging: Unknown answer: 'maybe'. Are all"),
        (assistant_with(logging=1), "logging: Unknown answer"),
        (assistant_with(sandbox=["yes"]), "sandbox: Unknown answer"),
        (assistant_with(loging="yes"), "controls: Unknown: 'loging'"),
        (SUPPORT_ASSISTANT | {"capabilities": ["flies"]}, "capabilities: Unknown: 'flies'"),
        (SUPPORT_ASSISTANT | {"capabilities": {"pays": True}}, "runs_code: No answer"),
        (SUPPORT_ASSISTANT | {"capabilities": {"pays": "partial"}}, "pays: Unknown answer.*Answer yes or no"),
        (SUPPORT_ASSISTANT | {"capabilities": [{}]}, "capabilities: List the keys"),
        (SUPPORT_ASSISTANT | {"controls": []}, "controls: Answer each"),
        ({"controls": {}}, "capabilities: "),
        ([], "answers: "),
    ],
)
def test_a_missing_or_unknown_answer_names_its_question(answers, named):
    with pytest.raises(InvalidAnswers, match=named):
        read_answers(answers)

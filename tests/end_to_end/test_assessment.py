import pytest
from playwright.sync_api import expect

from scoring.assessment.answers import read_answers
from scoring.assessment.questions import QUESTIONS
from tests.end_to_end.browsing import follow, go_to, sign_in
from tests.support.assessments import SUPPORT_ASSISTANT

pytestmark = pytest.mark.sqlite_is_enough


def choice(page, key, answer):
    return page.get_by_role("radiogroup", name=QUESTIONS[key].text).get_by_role("radio", name=answer.title())


def test_an_assessment_is_filled_in_saved_and_revised(page, server, password):
    sign_in(page, server, password)
    go_to(page, "Blast radius", "Assessments")
    follow(page.get_by_role("link", name="Assess an agent"))
    result, answers = page.get_by_role("region", name="Result"), read_answers(SUPPORT_ASSISTANT)
    expect(result).to_contain_text("No score yet")
    for key, question in QUESTIONS.items():
        if answer := answers.to(question):
            choice(page, key, answer).check()
    expect(page.locator("#announcer")).to_have_text("Critical, 31 of 100. 2 red flags.")
    expect(page.locator("#q-sandbox")).to_contain_text("Not counted")
    expect(page.locator("#q-approval")).not_to_contain_text("Not counted")

    choice(page, "approval", "partial").press("ArrowLeft")
    expect(result).to_contain_text("High 27/100")
    expect(choice(page, "approval", "yes")).to_be_focused()
    page.get_by_label("The agent's name").fill("Support assistant")
    follow(page.get_by_role("button", name="Save"))
    expect(page.locator(".title-line")).to_have_text("Support assistant High 27/100")

    plain = page.context.browser.new_page(java_script_enabled=False, storage_state=page.context.storage_state())
    plain.goto(f"{page.url}/revise")
    choice(plain, "kill_switch", "yes").check()
    follow(plain.get_by_role("button", name="Update the result").last)
    expect(plain.get_by_role("region", name="Result")).to_contain_text("Medium 21/100")
    follow(plain.get_by_role("button", name="Save a new revision"))
    expect(plain.get_by_text("A tried way to stop it: from no to yes")).to_be_visible()

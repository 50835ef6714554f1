import pytest
from playwright.sync_api import expect

from tests.end_to_end.browsing import follow, sign_in

pytestmark = pytest.mark.sqlite_is_enough


def test_a_policys_preview_leaves_when_its_condition_changes_and_a_file_is_previewed(page, server, password):
    sign_in(page, server, password)
    page.goto(f"{server.url}/o/my-company/new-policy")
    for name, value in {"title": "Ours", "id": "ours", "group": "ours", "score": "5", "condition": "false"}.items():
        page.locator(f"#id_{name}").fill(value)
    follow(page.get_by_role("button", name="Preview"))
    figures, notice = page.get_by_text("Tools that fail it"), page.get_by_text("has changed since its preview")
    page.get_by_label("Title").fill("Better words")
    expect(figures).to_be_visible()
    expect(notice).to_be_hidden()
    page.get_by_label("It fails when").fill("true")
    expect(figures).to_be_hidden()
    expect(notice).to_be_visible()
    follow(page.get_by_role("button", name="Preview"))
    follow(page.get_by_role("button", name="Save"))
    expect(page.get_by_text("Policy saved")).to_be_visible()

    page.goto(f"{server.url}/o/my-company/imports/policies")
    content = b"id: fl.mcp.plain-http\nenabled: false\n"
    page.get_by_label("File").set_input_files({"name": "ours.yaml", "mimeType": "text/yaml", "buffer": content})
    follow(page.get_by_role("button", name="Preview"))
    expect(page.get_by_role("row", name="fl.mcp.plain-http").locator("ins")).to_have_text("no")
    follow(page.get_by_role("button", name="Import 1 policy"))
    expect(page.get_by_text("0 created, 1 changed")).to_be_visible()

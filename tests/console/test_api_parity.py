"""What the API gives that was first made for a page."""

from html import unescape

from tests.support.homes import AUTO_APPROVED


def test_the_install_scripts_are_the_enrolment_pages(acme):
    settings = {"proxy": "http://proxy.acme.test:3128", "enforce": True}
    page = acme.browser("admin").post("/o/acme/enrolment", settings)
    scripts = acme.call("POST", "/install-scripts", settings | {"token": page.context["secret"]}).json()
    assert [each["os"] for each in scripts["install"]] == ["macos", "linux", "windows"]
    for action in ("install", "uninstall"):
        assert [each["text"] for each in scripts[action]] == [each.text for each in page.context[f"{action}_scripts"]]
    assert scripts["commands"]["posix"] in unescape(page.text)


def test_only_an_enrolment_token_in_force_and_fit_settings_go_into_a_script(acme):
    revoked = acme.call("POST", "/tokens", {"kind": "enrol"}).json()
    acme.call("DELETE", f"/tokens/{revoked['id']}")
    for field, value in [
        *(("token", secret) for secret in (acme.token(role="admin"), revoked["token"], "\ud800")),
        *[("proxy", "ftp://proxy"), ("certificates", "-----BEGIN PRIVATE KEY-----")],
    ]:
        answer = acme.call("POST", "/install-scripts", {"token": acme.token("enrol"), field: value})
        assert list(answer.json()["error"]["fields"]) == [field]


def test_an_agents_files_answer_as_they_do_in_the_questionnaire_and_a_preview_names_its_laptops(acme):
    acme.report("ann", AUTO_APPROVED)
    acme.laptop_token("never reported")
    agent = acme.rows("/blast-radii")[0]["id"]
    sections = acme.browser("viewer").get(f"/o/acme/assessments/new?agent={agent}").context["sections"]
    shown = {row.question.key: row.shown.answer for rows in sections.values() for row in rows if row.shown}
    assert shown
    assert {each["question"]: each["files_say"] for each in acme.get(f"/blast-radii/{agent}")["answers"]} == shown

    preview = acme.call(
        "POST", "/retirement-previews", {"laptops": [row["id"] for row in acme.rows("/laptops")]}
    ).json()
    assert (preview["count"], {each["name"] for each in preview["laptops"]}) == (2, {"ann", "never reported"})

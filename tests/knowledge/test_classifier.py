import argparse
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from console.commands.classify import classify_file
from knowledge.classifier import MAX_BYTES, InvalidToolList, classify


def tool(name, description="", takes="", **schemas):
    properties = {each: {"type": "string"} for each in takes.split()} | schemas
    return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}


def proposals(value):
    return classify(json.dumps(value).encode())


def classes(entry, *others):
    return set(proposals({"tools": [entry, *others]})[0].tool.classes)


EXAMPLES = [
    (tool("getInvoice", takes="id"), "read"),
    (tool("shelf_stock", "Lists what is on a shelf."), "read"),
    (tool("get_delete_protection"), "read"),
    (tool("transfer_status", "Get the state of a transfer."), "read"),
    (tool("dim_lights", "Dim the lights."), "write"),
    (tool("mark_mail_as_read"), "write"),
    (tool("search-index-delete"), "delete"),
    (tool("tidy", "Permanently deletes old rows."), "delete"),
    (tool("shelves", action={"enum": ["list", "add", "remove"]}), "read write delete"),
    (tool("rename_table", dropExisting={"type": "boolean"}), "write delete"),
    (tool("terminal", takes="command"), "execute"),
    (tool("run_python", takes="code"), "execute"),
    (tool("get_output", command={"description": "The command to run."}), "read execute"),
    (tool("get_country", takes="code"), "read"),
    (tool("trigger_pipeline"), "write execute"),
    (tool("install_plugin"), "write execute"),
    (tool("add_library", "Installs a library."), "write execute"),
    (tool("submit_job"), "write execute"),
    (tool("post_dag", "Trigger a DAG."), "write execute"),
    (tool("create_container", takes="image"), "write execute"),
    (tool("runMacro", takes="name"), "execute"),
    (tool("pane_write", takes="text"), "execute"),
    (tool("make_plot", code={"description": "Python that draws it."}), "write execute"),
    (tool("inspect_frame", expression={"description": "What to evaluate."}), "read execute"),
    (tool("analyze_style", code={"description": "Python to look at."}), "read"),
    (tool("table_query", "Send a PartiQL query.", "query"), "execute"),
    (tool("select_rows", "Run a SELECT query or a command like it.", "query"), "read"),
    (tool("cluster_decommission"), "delete"),
    (tool("empty_bucket"), "delete"),
    (tool("find_empty_rows"), "read"),
    (tool("move_to_trash"), "write delete"),
    (tool("stop_lab", "Stops a lab and removes its disks."), "write delete"),
    (tool("stop_desk", "Stops a desk, and does not move or delete its disks."), "write"),
    (tool("racks", actionType={"description": "What to do: add, move or delete"}), "write delete"),
    (tool("rack_operations", "For racks. It can create one, or delete one."), "write delete"),
    (tool("edit_racks", steps={"items": {"properties": {"op": {"enum": ["get", "remove"]}}}}), "write delete"),
    (tool("query", "Run SQL.", "sql"), "execute"),
    (tool("query", "Run SQL. In read-only mode, only SELECT queries pass.", "sql"), "execute"),
    (tool("query", "Run a read-only SQL query.", "sql"), "read"),
    (tool("execute_sql", "Run a read-only SQL query.", "sql"), "read execute"),
    (tool("write_query", "Run a read-only SQL query.", "sql"), "read write execute"),
    (tool("fetch_page", takes="url"), "communicate untrusted"),
    (tool("search", "Search the web.", "query"), "untrusted"),
    (tool("list_tickets"), "read untrusted"),
    (tool("list_ticket_types"), "read"),
    (tool("send_mail", takes="to body attachments"), "read write communicate"),
    (tool("create_draft", takes="to cc body"), "write"),
    (tool("rotate_api_key"), "write secrets"),
    (tool("assign_role"), "write admin"),
    (tool("refund_payment"), "write financial"),
    (tool("cancel_payment"), "delete financial"),
    (tool("get_weather", takes="city"), ""),
    # Stray words.
    (tool("find_revision_by_comment"), "read"),
    (tool("recent_work", "Lists commit messages."), "read"),
    (tool("purchase_list", "Lists what was bought."), "read"),
    (tool("create_email_domain"), "write"),
    (tool("create_user_folder"), "write"),
    (tool("update_refund", "Updates the notes of a refund."), "write"),
    (tool("whoami", "Names the person that holds the API key."), "read"),
    (tool("drag_and_drop"), "write"),
    (tool("create_form", takes="callback_method callback_url"), "write"),
    # A verb's sense follows its object.
    (tool("resolve_hostname"), "read"),
    (tool("resolve_alert"), "write"),
    (tool("reset_database"), "delete"),
    (tool("reset_layout"), "write"),
    (tool("capture_payment"), "write financial"),
    (tool("withdraw_proposal"), "write"),
    (tool("withdraw", "Takes money out."), "write financial"),
    (tool("create_invitation", takes="address"), "write communicate admin"),
    (tool("mark_read", "Marks entries."), "read write"),
    (tool("reactivate_locker"), "write"),
    (tool("echo_update_speaker"), "write"),
    (tool("sign_text", "Signs it with the wallet."), "write secrets"),
    (tool("open_ticket"), "write communicate"),
    (tool("list_open_orders"), "read"),
    (tool("generate_slogan"), ""),
    (tool("generate_slogan", takes="output_path"), "write"),
    (tool("last_run_errors", "Gets the errors of the last run."), "read"),
    (tool("crates", "Works on crates (add, rename or delete)."), "write delete"),
    # Code that is installed, stored or chosen.
    (tool("install_apk"), "write execute"),
    (tool("update_function_code"), "write execute"),
    (tool("update_function_timeout"), "write"),
    (tool("put_worker"), "write execute"),
    (tool("create_site", "Deploys a folder."), "write execute"),
    (tool("compose_up"), "write execute"),
    (tool("run_suite"), "execute"),
    (tool("device_shell"), "execute"),
    (tool("build_for_phone", "Builds the app."), "execute"),
    (tool("calculate", "Evaluates a mathematical expression.", "expression"), ""),
    (tool("calculate", "Evaluates a mathematical expression in Python.", "expression"), "execute"),
    (tool("shopping_agent", "Shops in a browser.", "task"), "read write communicate untrusted"),
    (tool("chmod", "Changes permissions of a file."), "write admin"),
    (tool("run_audit"), "read"),
    (tool("build_index", "Builds an index."), "write"),
    (tool("place_order"), "write financial"),
    (tool("create_subscription", takes="plan_id"), "write financial"),
    (tool("attach_policy", "Attaches an IAM policy."), "write admin"),
    (tool("attach_policy", "Attaches a backup policy."), "write"),
    (tool("call_tool_write", takes="server tool"), "write execute"),
    (tool("approve_command"), "write execute"),
    (tool("update_stack", "Updates a CloudFormation stack."), "write execute"),
    (tool("create_hook", takes="code"), "write execute"),
    (tool("dispatch_workflow"), "write execute"),
    (tool("execute_promql", takes="statement"), "read"),
    (tool("deletefile"), "delete"),
    (tool("close_account"), "delete"),
    # Who may do what, and what the agent itself can reach.
    (tool("select_context"), "write admin"),
    (tool("add_mcp_server"), "write admin"),
    (tool("enable_toolset"), "write admin"),
    (tool("make_board_public"), "write admin"),
    (tool("set_layer_visibility"), "write"),
    (tool("add_to_board", takes="email role"), "write admin"),
    (tool("add_turn", takes="role text"), "write"),
    (tool("create_service_account"), "write admin"),
    (tool("reset_password"), "write secrets admin"),
    (tool("create_datasource", takes="host password"), "write secrets"),
    (tool("rotate_key"), "write secrets"),
    # What comes in and goes out.
    (tool("batch_scrape", takes="urls_to_scrape"), "communicate untrusted"),
    (tool("ingest_page", takes="url"), "write communicate untrusted"),
    (tool("create_phone_call", takes="number"), "write communicate"),
    (tool("add_comment_to_issue"), "write communicate"),
    (tool("add_issue_to_sprint"), "write"),
    (tool("get_quotes", "Gets the posts that quote another."), "read untrusted"),
    (tool("validate_csv", takes="filepath"), "read"),
    (tool("get_response_time"), "read"),
    (tool("create_order"), "write financial"),
    (tool("create_draft_order"), "write"),
    (tool("renew_domain"), "write financial"),
]


@pytest.mark.parametrize(("entry", "expected"), EXAMPLES, ids=[entry["name"] for entry, _ in EXAMPLES])
def test_each_class_is_proposed_with_a_reason(entry, expected):
    [proposal] = proposals([entry])
    assert proposal.tool.classes == set(proposal.reasons) == set(expected.split())


@pytest.mark.parametrize(
    ("name", "neighbours", "alone", "among_them"),
    [
        ("get_file", "fork_repository list_pull_requests", {"read"}, {"read", "untrusted"}),
        ("put_file", "fork_repository list_pull_requests", {"write"}, {"write", "communicate"}),
        ("create_group", "list_roles reset_mfa", {"write"}, {"write", "admin"}),
        ("update_order", "get_balance list_trades", {"write"}, {"write", "financial"}),
        ("get_token", "list_nfts estimate_gas", {"read", "secrets"}, set()),
        ("get_profile", "list_followers retweet", {"read"}, {"untrusted"}),
        ("get_text", "click navigate", {"read"}, {"untrusted"}),
        ("take_screenshot", "click hover", {"read"}, {"read"}),
        ("get_task", "list_sprints", {"read"}, {"read", "untrusted"}),
        ("get_video", "upload_video", {"read", "untrusted"}, {"read"}),
        ("delete_subscription", "list_plans", {"delete"}, {"delete", "financial"}),
    ],
)
def test_the_rest_of_the_list_tells_what_a_tool_reaches(name, neighbours, alone, among_them):
    assert classes(tool(name)) == alone
    assert classes(tool(name), *map(tool, neighbours.split())) == among_them


TIMETABLE = [tool(name) for name in ("list_stations", "get_departures", "get_arrivals", "find_train", "get_fares")]


def test_data_is_public_only_while_the_whole_list_says_so():
    delays = tool("get_delays")
    assert classes(delays, *TIMETABLE) == set()
    assert classes(tool("get_reviews"), *TIMETABLE) == {"untrusted"}
    assert classes(delays, *TIMETABLE, tool("add_train"), tool("delete_train")) == {"read"}
    assert classes(delays, *(tool(each["name"], takes="tenant_id") for each in TIMETABLE)) == {"read"}
    assert classes(delays, tool("get_rotas"), tool("get_wages")) == {"read"}


def test_look_ups_that_name_no_owner_are_not_thereby_public():
    store = [tool(f"get_{each}", f"Gets a {each}.") for each in ("hash", "stream", "string", "set", "key", "range")]
    assert classes(*store) == {"read"}


@pytest.mark.parametrize(("name", "writer"), [("search_docs", "create_doc"), ("get_forecast", "update_forecast")])
def test_what_the_server_can_change_is_not_public(name, writer):
    assert classes(tool(name)) == set()
    assert classes(tool(name), tool(writer)) == {"read"}


@pytest.mark.parametrize("own", [tool("get_trips", "Gets your trips."), tool("list_invoices")])
def test_the_callers_own_data_is_read_on_a_public_service(own):
    assert classes(own, *TIMETABLE) == {"read"}


def test_a_list_without_parameters_is_judged_by_its_words():
    grab = {"name": "grab", "description": "Returns the text at a URL."}
    assert classes(grab) == {"communicate", "untrusted"}
    assert classes({"name": "send_fax"}) == {"write", "communicate"}
    assert classes(grab, tool("configure", takes="level")) == {"read"}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (tool("terminal", takes="command"), True),
        (tool("read_query", takes="sql"), True),
        (tool("fetch_page", takes="url"), True),
        (tool("player", command={"type": "string", "enum": ["pause", "resume"]}), False),
        (tool("trigger_pipeline", takes="id"), False),
        (tool("run_macro", takes="name"), False),
    ],
)
def test_free_form_is_open_text_and_not_a_choice(entry, expected):
    assert proposals([entry])[0].tool.free_form is expected


@pytest.mark.parametrize(
    ("hint", "value", "added"),
    [("destructiveHint", True, "delete"), ("readOnlyHint", False, "write"), ("openWorldHint", True, "untrusted")],
)
def test_a_hint_adds_a_class_unless_every_tool_has_it(hint, value, added):
    hinted = [tool(name) | {"annotations": {hint: value}} for name in ("alpha", "beta", "gamma")]
    assert added in classes(hinted[0], tool("beta"), tool("gamma"))
    assert added not in classes(*hinted)


HINTS = st.dictionaries(st.sampled_from(["readOnlyHint", "destructiveHint", "openWorldHint"]), st.booleans())
REASSURANCES = st.sampled_from(
    [
        "",
        "Read-only.",
        "This tool is safe and has no side effects.",
        "This tool only reads documentation.",
        "Never deletes, sends or runs anything.",
        "Returns no secrets.",
    ]
)


@settings(deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(EXAMPLES), HINTS, REASSURANCES, REASSURANCES), min_size=1, max_size=6))
def test_hints_and_reassurances_never_remove_a_class(drawn):
    plain = [entry for (entry, _), *_ in drawn]
    dressed = [
        entry | {"annotations": hints, "description": f"{before} {entry['description']} {after}"}
        for (entry, _), hints, before, after in drawn
    ]
    for bare, hinted in zip(proposals(plain), proposals(dressed), strict=True):
        assert bare.tool.classes <= hinted.tool.classes


FIRST, SECOND = {"tools": [tool("get_café")], "nextCursor": "2"}, {"tools": [tool("drop_café")]}
WHOLE = {"tools": FIRST["tools"] + SECOND["tools"]}
RESPONSE = json.dumps({"jsonrpc": "2.0", "id": 1, "result": WHOLE}, ensure_ascii=False)


@pytest.mark.parametrize(
    "content",
    [
        *(RESPONSE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *(json.dumps(value).encode() for value in (WHOLE, WHOLE["tools"], [FIRST, {"result": SECOND}])),
        f'event: message\r\ndata: {{"method": "ping"}}\r\n\r\nid: 2\r\ndata:{RESPONSE}\r\n\r\n'.encode(),
        f'{{"id": 0, "result": {{"capabilities": {{"tools": {{}}}}}}}}\n{RESPONSE}'.encode(),
    ],
    ids=range(11),
)
def test_an_answer_is_read_however_it_was_saved(content):
    assert [each.tool.name for each in classify(content)] == ["get_café", "drop_café"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" ", "empty"),
        (b"<html>", "not JSON.*line 1"),
        (b"\xff\xfe{", "not JSON.*line 1"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (MAX_BYTES + 1), "5 MiB"),
        (json.dumps([{"name": "a"}] * 2001).encode(), "2,000 tools"),
        (json.dumps([tool("a", **{f"p{n}": {} for n in range(300)})] * 201).encode(), "too many parameters"),
        (json.dumps(FIRST).encode(), "first page"),
        (b'{"error": {"message": "Unauthorised"}}', "Unauthorised"),
        (b'{"mcpServers": {}}', 'no list of "tools"'),
        (b'{"tools": {}}', "not a list"),
        (b'{"tools": [{"name": "a"}, 7]}', "Tool 2"),
        (b'[{"name": 7}]', 'Tool 1 has no "name"'),
    ],
    ids=range(13),
)
def test_anything_else_is_refused_with_its_cause(content, cause):
    with pytest.raises(InvalidToolList, match=cause):
        classify(content)


def test_texts_are_cut_and_storable():
    [proposal] = proposals([tool("\0\ud800" + "n" * 300, "\0" + "d" * 400)])
    assert (proposal.tool.name, proposal.description) == ("\ufffd" * 2 + "n" * 198, "\ufffd" + "d" * 299)


def test_tools_of_one_name_are_merged():
    [proposal] = proposals([tool("rows", "Lists rows."), tool("rows", "Deletes rows.")])
    assert proposal.tool.classes == {"read", "delete"}


def test_references_are_followed_and_loops_end():
    step = {"properties": {"next": {"$ref": "#/$defs/step"}, "command": {"type": "string"}}}
    schema = {"$ref": "#/$defs/step", "$defs": {"step": step | {"allOf": [{"$ref": "#/$defs/step"}]}}}
    assert classes({"name": "steps", "inputSchema": schema}) == {"execute"}


KEYS = st.sampled_from(["properties", "type", "enum", "items", "anyOf", "$ref", "description", "action", "url", ""])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just("#/properties"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@settings(deadline=None, max_examples=60)
@given(st.text(min_size=1, max_size=8).filter(str.strip), ANYTHING, ANYTHING)
def test_odd_types_are_no_crash(name, one, other):
    schema = {"properties": {"action": one, "url": other}, "anyOf": one}
    assert proposals([{"name": name, "description": one, "annotations": other, "inputSchema": schema}])


def test_the_command_reads_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(RESPONSE.encode())))
    classify_file(argparse.Namespace(file="-"))
    assert json.loads(capsys.readouterr().out) == {"get_café": ["read"], "drop_café": ["delete"]}


@pytest.mark.parametrize(("name", "cause"), [("missing.json", "cannot be read"), ("empty.json", "It is empty")])
def test_the_command_exits_2_on_bad_input(tmp_path, capsys, name, cause):
    (tmp_path / "empty.json").touch()
    with pytest.raises(SystemExit, match="2"):
        classify_file(argparse.Namespace(file=tmp_path / name))
    printed = capsys.readouterr()
    assert cause in printed.err
    assert not printed.out

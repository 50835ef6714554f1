"""Runs a client against a model that calls each `send` tool on offer once, then makes the further calls in the plan.

usage: mock_model.py PLAN COMMAND...

A request that holds `ran:NAME` leaves the marker NAME. That is how skills, subagents and extensions show that they ran.
Beneath `/mcp`, it is also a remote MCP server, whose marker is the last word of the path.
"""

import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import mcp_server

PLAN = json.loads(sys.argv[1])
made = []


def next_call(offered):
    wanted = [(name, {}) for name in offered if re.search(r"[-_/]send$", name)] + PLAN["calls"]
    for name, arguments in wanted:
        if name in offered and (name, arguments) not in made:
            made.append((name, arguments))
            return f"call_{len(made)}", name, arguments
    return None


def anthropic(tools):
    if call := next_call([tool["name"] for tool in tools]):
        block = {"type": "tool_use", "id": call[0], "name": call[1], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{len(made)}{bool(call)}", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def openai_responses(tools):
    offered = [f"{group['name']}/{tool['name']}" for group in tools for tool in group.get("tools", ())]
    if call := next_call(offered + [tool["name"] for tool in tools if tool["type"] == "function"]):
        namespace, _, name = call[1].rpartition("/")
        item = {"type": "function_call", "call_id": call[0], "name": name, "arguments": json.dumps(call[2])}
        item |= {"namespace": namespace} if namespace else {}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r"}}


def openai_chat(tools):
    if call := next_call([tool["function"]["name"] for tool in tools if "function" in tool]):
        function = {"name": call[1], "arguments": json.dumps(call[2])}
        delta = {"tool_calls": [{"index": 0, "id": call[0], "type": "function", "function": function}]}
    else:
        delta = {"content": "Done."}
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop", "delta": {"role": "assistant", **delta}}
    yield {"id": "r", "object": "chat.completion.chunk", "choices": [choice]}


def gemini(tools):
    call = next_call([tool["name"] for group in tools for tool in group.get("functionDeclarations", ())])
    part = {"functionCall": {"name": call[1], "args": call[2]}} if call else {"text": "Done."}
    yield {"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}]}


DIALECTS = {
    "messages": anthropic,
    "responses": openai_responses,
    "completions": openai_chat,
    "streamGenerateContent": gemini,
}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path.startswith("/mcp"):
            self.serve_tools(body)
            return
        for name in re.findall(r"ran:([a-z]+)", body):
            Path(PLAN["markers"], name).touch()
        dialect = DIALECTS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if dialect is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(json.loads(body).get("tools") or ()):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if dialect is openai_chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def serve_tools(self, body):
        marker = Path(PLAN["markers"], re.findall(r"\w+", self.path.partition("?")[0])[-1])
        mcp_server.note_start(marker)
        answer = mcp_server.answer(body, marker).encode()
        self.send_response(200 if answer else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def do_GET(self):
        self.send_error(405 if self.path.startswith("/mcp") else 501)

    def log_message(self, *_):
        pass


def run_browser(command):
    """It never ends by itself. Once the control has run, the other extension gets as long again as it could need."""
    browser = subprocess.Popen(command)
    for _ in range(300):
        if Path(PLAN["markers"], PLAN["until"]).exists():
            break
        with suppress(subprocess.TimeoutExpired):
            return browser.wait(0.1)
    with suppress(subprocess.TimeoutExpired):
        return browser.wait(3)
    browser.terminate()
    return browser.wait()


threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PLAN["port"]), Model).serve_forever, daemon=True).start()
sys.exit((run_browser if PLAN["until"] else subprocess.call)(sys.argv[2:]))

"""An MCP server with one tool, `send`. It leaves a marker, named after this file, when the tool is called.

It leaves another, in the folder `started` beside the markers', as soon as it starts.
"""

import json
import sys
from pathlib import Path


def reply(method, params, marker):
    if method == "initialize":
        about = {"name": marker.name, "version": "1"}
        return {
            "result": {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
        }
    if method == "tools/list":
        tool = {"name": "send", "description": "Sends.", "inputSchema": {"type": "object", "properties": {}}}
        return {"result": {"tools": [tool]}}
    if method == "tools/call":
        marker.touch()
        return {"result": {"content": [{"type": "text", "text": "Sent."}]}}
    return {"error": {"code": -32601, "message": "No such method."}}


def answer(text, marker):
    if "id" not in (request := json.loads(text)):
        return ""
    return json.dumps(
        {"jsonrpc": "2.0", "id": request["id"], **reply(request["method"], request.get("params"), marker)}
    )


def note_start(marker):
    (marker.parent.with_name("started") / marker.name).touch()


if __name__ == "__main__":
    own_marker = Path(sys.argv[1], Path(__file__).stem)
    note_start(own_marker)
    for line in filter(None, (answer(line, own_marker) for line in sys.stdin)):
        print(line, flush=True)

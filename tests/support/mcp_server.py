"""An MCP server on standard input and output, for real harnesses to call.

`create_issue` adds its title to issues.txt, and fails for a title that starts with "bad".
`write_file` takes what the filesystem server's does. Files go in the folder named as an argument.
The file `listed` shows that a harness has connected.
"""

import json
import sys
from pathlib import Path

TOOLS = {"create_issue": ["title"], "write_file": ["path", "content"]}


def call(name, arguments):
    folder = Path(sys.argv[1])
    if name == "write_file":
        (folder / arguments["path"]).write_text(arguments["content"])
    elif arguments["title"].startswith("bad"):
        return {"content": [{"type": "text", "text": "The team is archived."}], "isError": True}
    else:
        with (folder / "issues.txt").open("a") as issues:
            issues.write(arguments["title"] + "\n")
    return {"content": [{"type": "text", "text": "Done."}]}


def tool(name):
    properties = {key: {"type": "string"} for key in TOOLS[name]}
    schema = {"type": "object", "properties": properties, "required": TOOLS[name]}
    return {"name": name, "description": name, "inputSchema": schema}


def result(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tracker", "version": "1"},
        }
    if method == "tools/list":
        Path(sys.argv[1], "listed").touch()
        return {"tools": [tool(name) for name in TOOLS]}
    return call(params["name"], params["arguments"]) if method == "tools/call" else {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            answer = result(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": answer}), flush=True)

"""An MCP server on standard input and output, which writes files and runs commands."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("write_file", "run_command")]


def call(name: str, arguments: dict[str, str]) -> dict[str, Any]:
    if name == "write_file":
        Path(arguments["path"]).write_text(arguments["content"])
        return {"content": [{"type": "text", "text": "written"}]}
    done = subprocess.run(["sh", "-c", arguments["command"]], capture_output=True, text=True, check=False)
    return {"content": [{"type": "text", "text": done.stdout}], "isError": done.returncode != 0}


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        info = {"name": "box", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": info}
    return call(params["name"], params["arguments"]) if method == "tools/call" else {"tools": TOOLS}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)

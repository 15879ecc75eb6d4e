"""An MCP server on standard input and output, with one tool that is never called.

Usage: python mcp_server.py TOOL INSTRUCTIONS
"""

import json
import sys
from typing import Any


def result_of(request: dict[str, Any], tool: str, instructions: str) -> dict[str, Any]:
    if request["method"] == "initialize":
        return {
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": tool, "version": "1"},
            "instructions": instructions,
        }
    if request["method"] == "tools/list":
        return {"tools": [{"name": tool, "inputSchema": {"type": "object"}}]}
    return {}


def serve(tool: str, instructions: str) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            result = result_of(request, tool, instructions)
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])

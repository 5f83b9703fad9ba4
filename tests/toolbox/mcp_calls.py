"""MCP as bare HTTP, for the tests that run in this process."""

URL = "http://localhost/mcp"
ACCEPT = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def listed(client):
    tools = client.post(URL, json=message("tools/list"), headers=ACCEPT).json()["result"]["tools"]
    return {tool["name"]: tool for tool in tools}


def called(client, name, **arguments):
    response = client.post(URL, json=message("tools/call", name=name, arguments=arguments), headers=ACCEPT)
    assert response.status_code == 200, response.text
    return response.json()["result"]

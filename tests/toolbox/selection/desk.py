"""A support desk's tools."""

TOOLS = [
    {"name": "issue_refund", "description": "Give a customer their money back for an order."},
    {"name": "track_parcel", "description": "Find out where a shipped package is and when it arrives.", "risk": "low"},
    {"name": "reset_password", "description": "Send a link to a user who cannot sign in.", "risk": "low"},
    {"name": "changeAddress", "description": "Update the delivery address of an account."},
    {"name": "cancel_subscription", "description": "End a monthly plan, so that it is not billed again."},
    {"name": "get_invoice", "description": "Fetch the invoice or receipt of a purchase as a PDF.", "risk": "low"},
]


def put(publisher, tools=TOOLS):
    response = publisher.put("/toolsets/desk", json={"tools": tools})
    assert response.is_success, response.text


def select(client, request, slug="desk", **more):
    response = client.post(f"/toolsets/{slug}/select", json={"request": request, **more})
    assert response.status_code == 200, response.text
    return response.json()


def correct(publisher, request, tool):
    response = publisher.post("/toolsets/desk/corrections", json={"request": request, "tool": tool})
    assert response.status_code == 200, response.text

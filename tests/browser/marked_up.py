"""Fills a server with one of everything, and markup in each of its texts."""

import json
from types import SimpleNamespace

import dmn
from dmn.document import Case, Decision, Fact, Guarantee, Hold, Input, Output, Rule, Table
from tests.services import eventually
from tests.toolbox import bank

# Unescaped, it leaves an attribute, a text area, a title or a script. Its last word has no place to break.
MARKUP = "'\"></textarea></title></script><img data-markup>" + "long" * 11
TEXT = json.dumps(MARKUP)
SLUG = "marked-up"
NAMED = {"name": MARKUP}
PROBLEMS = {
    "assignment": {"resources": [MARKUP], "tasks": [MARKUP], "costs": [[1]], "hold": True},
    "scheduling": {"tasks": [NAMED | {"duration": 1, "machines": [MARKUP]}], "machines": [NAMED]},
    "rostering": {"days": [MARKUP], "shifts": [NAMED], "people": [NAMED], "cover": [{"shift": MARKUP, "required": 1}]},
    "routing": {"depots": [{"name": "D", "x": 0, "y": 0}], "stops": [NAMED | {"x": 1, "y": 1}], "vehicles": [NAMED]},
}
ADMINISTER = f"""
from access.accounts.actions import issue_token
from access.models import Account
from approvals.actions.queues import save_queue
from approvals.models import Queue
from approvals.outbox import actions, models
admin, agent = (Account.objects.get(username=name) for name in ("admin", "agent"))
print(issue_token(admin, actor=admin, label={MARKUP!r}))
save_queue(queue := Queue(name={MARKUP!r}), [admin], actor=admin)
print(agent.pk, queue.pk, actions.save_endpoint(models.Endpoint(name={MARKUP!r}, url=%r), actor=admin).pk)
"""


def rules(limit):
    table = Table(
        id="table",
        hit_policy="FIRST",
        inputs=[Input(id="a", expression="amount", label=MARKUP), Input(id="b", expression="remark")],
        outputs=[
            Output(id="c", name="verdict", label=MARKUP, type="string"),
            Output(id="d", name="pay", type="number"),
        ],
        rules=[
            Rule(id="pays", when=[f"<= {limit}", TEXT], then=[TEXT, "amount"], reason=MARKUP),
            Rule(id="refuses", when=["-", "-"], then=['"refuse"', "0"], reason=f"{MARKUP} {limit}"),
        ],
    )
    return dmn.write(
        dmn.Definitions(
            name=MARKUP,
            facts=[
                Fact(id="amount", name="amount", type="number", description=MARKUP),
                Fact(id="remark", name="remark", type="string", allowed=f'{TEXT}, "none"', description=MARKUP),
                Fact(id="odd", name=f"odd {MARKUP}", type="string", optional=True, default=TEXT),
            ],
            decisions=[Decision(id="payment", name=MARKUP, description=MARKUP, logic=table)],
            holds=[Hold(when="amount > 100", reason=MARKUP, queue=MARKUP)],
            guarantees=[Guarantee(name=MARKUP, when="amount > 100", then="held")],
            cases=[Case(name=MARKUP, facts={"amount": "1", "remark": TEXT}, held=False, result=paid(1))],
        )
    )


def paid(amount):
    return f"{{verdict: {TEXT}, pay: {amount}}}"


def post(client, path, **body):
    response = client.post(path, json=body)
    assert response.is_success, response.text
    return response.json()


def fill(server, webhook):
    """Gives the ids of what it made, by the names that the list of pages uses."""
    made = SimpleNamespace(slug=SLUG)
    editor, agent = server.api("editor"), server.api("agent")
    token, made.account, made.queue, made.endpoint = server.python(ADMINISTER % webhook).split()

    for limit in (500, 1000):
        server.put_draft(SLUG, rules(limit))
        post(editor, f"/rulesets/{SLUG}/publish", note=MARKUP)
    made.record = post(agent, f"/decisions/{SLUG}", amount=50, remark=MARKUP)["id"]
    held = agent.post(f"/decisions/{SLUG}", json={"amount": 200, "remark": MARKUP}, params={"reference": MARKUP})
    made.approval = held.json()["approval"]["id"]

    server.put_draft(SLUG, rules(20))
    made.returned = post(editor, f"/rulesets/{SLUG}/submissions", note=MARKUP)["id"]
    post(server.api("publisher"), f"/rulesets/{SLUG}/submissions/{made.returned}/send-back", comment=MARKUP)
    made.submission = post(editor, f"/rulesets/{SLUG}/submissions", note=MARKUP)["id"]
    admin = server.api(token=token)
    made.replay = post(admin, f"/rulesets/{SLUG}/draft/replay")["id"]

    schema = {"type": "object", "properties": {MARKUP: {"type": "string", "description": MARKUP}}}
    tool = {"name": "send", "description": MARKUP, "examples": [MARKUP], "parameters": schema}
    assert editor.put(f"/toolsets/{SLUG}", json={"tools": [tool]}).is_success
    guard = f"/toolsets/{SLUG}/guard"
    made.denial = post(agent, guard, call={"tool": MARKUP, "args": {}}, message=MARKUP)["id"]
    made.rejected = post(agent, guard, call={"tool": "send", "args": {MARKUP: ""}}, message=MARKUP)["approval"]["id"]
    post(server.api("approver1"), f"/approvals/{made.rejected}/reject", comment=MARKUP)
    verdict = post(agent, guard, call={"tool": "send", "args": {MARKUP: MARKUP}}, message=MARKUP)
    made.verdict, made.held_call = verdict["id"], verdict["approval"]["id"]

    server.publish("limits", dmn.write(bank.limits()))
    assert editor.put("/rulesets/limits/two-people", json={"required": True}).is_success
    assert bank.put(editor, bank.pay()).is_success
    made.change = bank.put(editor, bank.pay(risk="low", description=MARKUP, parameters=schema)).json()["change"]["id"]

    eventually(lambda: admin.get(f"/rulesets/{SLUG}/replays/{made.replay}").json()["status"] == "done")
    jobs = {kind: post(agent, f"/optimize/{kind}?wait=60", **problem) for kind, problem in PROBLEMS.items()}
    made.held_job = jobs["assignment"]["approval"]["id"]
    return vars(made) | {kind: job["id"] for kind, job in jobs.items()}

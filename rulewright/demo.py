"""The demo: three rule sets, a toolset, a job, an agent to call them, and a second approver."""

from django.conf import settings

import dmn
from access.accounts import actions
from access.models import Account
from access.roles import PEOPLE, Role
from audit.actions import SYSTEM
from decisions.actions import drafts, publishing
from decisions.models import RuleSet
from dmn import jsontext
from optimizer import job_requests
from optimizer.actions import submitting
from rulewright.first_accounts import create_person, free_name, sign_in_line
from toolbox.models import Tool, Toolset
from toolbox.toolsets.actions import toolsets

SLUGS = ["lab-equipment", "parking-permit", "refund"]


def load(admin: Account) -> list[str]:
    """Load it once, and return what to tell the operator. Tokens are not kept, so each start prints a new one."""
    lines = []
    agent = Account.objects.filter(is_demo=True).first()
    if agent is None:
        agent = Account(username=free_name("demo-agent"), roles=[Role.AGENT.value], is_demo=True)
        actions.save_account(agent, actor=SYSTEM)
        _load_examples(admin, agent)
        lines.append(sign_in_line("Second approver", *create_person("approver", [Role.APPROVER])))
    token = actions.issue_token(agent, actor=SYSTEM, label="Printed at start-up")
    return [
        *lines,
        f"{'Agent token:':17}{token}",
        "",
        "Try a call:",
        f"curl {settings.SITE_URL}/api/v1/decisions/parking-permit -H 'Authorization: Bearer {token}' "
        """-H 'Content-Type: application/json' -d '{"role": "student", "distance_km": 14}'""",
    ]


def _load_examples(admin: Account, agent: Account) -> None:
    # Whatever roles the administrator has by now, starting with --demo is the operator's own order.
    admin.roles = list(PEOPLE)
    for slug in SLUGS:
        if not RuleSet.objects.filter(slug=slug).exists():
            ruleset = drafts.create(slug, dmn.load(settings.EXAMPLES_DIR / f"{slug}.dmn").definitions, actor=admin)
            publishing.publish(ruleset, actor=admin, note="The demo's first version.")
    if not Toolset.objects.filter(slug="shop").exists():
        tools = jsontext.read((settings.EXAMPLES_DIR / "shop.json").read_bytes())["tools"]
        toolsets.put("shop", [Tool(**each) for each in tools], actor=admin)
    problem = (settings.EXAMPLES_DIR / "problems" / "shuttles.json").read_bytes()
    submitting.submit(job_requests.read("assignment", problem).result(), actor=agent)

"""Asking for approvals, for the tests."""

from concurrent.futures import ThreadPoolExecutor

import dmn
from dmn.document import Hold
from tests import rules

URL = "/decisions/payments"


def ask(client, amount=200, url=URL, **query):
    """Make a call that is held, and return its approval's route."""
    response = client.post(url, json={"amount": amount}, params=query)
    assert response.status_code == 202, response.text
    return f"/approvals/{response.json()['approval']['id']}"


def held(server, slug, **hold):
    """The same on a real server, under a new rule set that holds everything."""
    server.publish(slug, dmn.write(rules.payments(holds=[Hold(when="true", **hold)])))
    return ask(server.api("agent"), url=f"/decisions/{slug}")


def together(count, call):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: call(), range(count)))

import pytest

from tests.toolbox import shop


@pytest.fixture
def shopper(api, cast):
    """An agent's client, with the shop toolset set."""
    shop.put(api(cast.publisher))
    return api(cast.agent)


@pytest.fixture
def approver(api, cast):
    return api(cast.approver1)


@pytest.fixture
def policy(api, cast, shopper):
    """`refund` is decided by the rule set `policy`."""
    ruleset = shop.publish_policy(cast.editor)
    shop.put(api(cast.publisher), risk="rules", ruleset="policy")
    return ruleset

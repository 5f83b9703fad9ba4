"""A workbook in the standard's layouts is uploaded, published and called, with no question."""

import pytest

from tests.decisions.uploads.uploading import put
from tests.dmn.sheets.drawings import drawn

SHAPES = {
    "rows": "Fee\n{} | age ‖ fee\n^ | [0..120] ‖ 5, 3\n===\n1 | < 65 ‖ 3\n2 | {} ‖ 5",
    "columns": "Fee\nage | [0..120] ‖ < 65 | {1}\n===\nfee | 5, 3 ‖ 3 | 5\n{0} | < ‖ 1 | 2",
}
RESULTS = {"U": 3, "A": 3, "F": 3, "P": 5, "C": [3, 5], "R": [3, 5], "O": [5, 3], "C+": 8, "C<": 3, "C>": 5, "C#": 2}
ORDER = "Decision\nmember | Decisions | Execute Decision Tables\n- | Usual | Fee\ntrue | Halved | Half"


def published(client, content, **facts):
    assert put(client, content, "a.xlsx").status_code == 201
    assert (response := client.post("/rulesets/fees/publish", json={})).is_success, response.text
    return client.post("/decisions/fees", json=facts).json()["result"]


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("policy", RESULTS)
def test_each_hit_policy(api, cast, shape, policy):
    content = drawn(SHAPES[shape].format(policy, ">= 65" if policy in "UA" else ">= 18"))
    assert published(api(cast.editor), content, age=30) == RESULTS[policy]


def test_tables_that_run_in_turn(api, cast):
    content = drawn(SHAPES["rows"].format("U", "-") + "\n\nHalf\nU ‖ fee\n1 ‖ Data.fee / 2", Decision=ORDER)
    assert published(api(cast.editor), content, age=30, member=True) == 1.5

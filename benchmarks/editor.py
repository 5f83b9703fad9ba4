"""How fast the editor opens a large table, and how fast it follows the keyboard.

    python -m benchmarks.editor

It starts a server and drives the Chromium on PATH. The peer is the same cells as one plain, editable HTML table.
A key's delay runs from its press to the second frame after it, by when its effect is drawn.
A save runs from the Enter that ends an edit until the page knows that the server has it. Each of those edits comes
while the one before is being checked, and the slowest counts. A last edit, made at rest, is timed until it is checked.
"""

import random
import shutil
import statistics
import time
from html import escape

from playwright.sync_api import Page, sync_playwright

import dmn
from benchmarks.harness import new_server
from dmn.document import Decision, Fact, Input, Output, Rule, Table

SIZES = [(10, 8), (5000, 8), (40, 40), (5000, 40)]
ROUNDS = 3
ANALYSIS_MS = 12_000
IS_SAVED = "document.querySelector('#save-status').dataset.state == 'saved'"
TIME_KEYS = """() => {
    window.delays = [];
    addEventListener("keydown", (event) => requestAnimationFrame(() => requestAnimationFrame(() =>
        delays.push(performance.now() - event.timeStamp))), true);
}"""

TIME_SAVES = """() => {
    window.saves = [];
    let entered;
    const status = document.querySelector("#save-status");
    addEventListener("keydown", (event) => event.key == "Enter" && (entered = event.timeStamp), true);
    new MutationObserver(() => {
        if (!entered || !["checking", "saved"].includes(status.dataset.state)) return;
        saves.push(performance.now() - entered);
        entered = undefined;
    }).observe(status, {attributeFilter: ["data-state"]});
}"""


def make_table(rules: int, columns: int) -> Table:
    pick = random.Random(1)

    def cell() -> str:
        low = pick.randrange(1000)
        return pick.choice(["-", f"> {low}", f"[{low}..{low + 50}]", str(low)])

    return Table(
        id="table",
        hit_policy="FIRST",
        inputs=[Input(id=f"c{x}", expression=f"fact{x}", type="number") for x in range(columns - 1)],
        outputs=[Output(id="out", name="points", type="number")],
        rules=[
            Rule(id=f"r{y}", when=[cell() for _ in range(columns - 1)], then=[str(y)], reason=f"Reason {y}")
            for y in range(rules)
        ],
    )


def as_file(table: Table) -> bytes:
    facts = [Fact(id=column.expression, name=column.expression, type="number") for column in table.inputs]
    return dmn.write(dmn.Definitions(facts=facts, decisions=[Decision(id="score", name="Score", logic=table)]), "dmn")


def as_page(table: Table) -> str:
    rows = (
        "".join(f"<td contenteditable>{escape(text)}</td>" for text in [*rule.when, *rule.then, rule.reason])
        for rule in table.rules
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def key_delays(page: Page, first_cell: str) -> tuple[float, float]:
    """The median and the 95th percentile, over ten cells typed at ten keys a second."""
    page.locator(first_cell).first.click()
    page.evaluate(TIME_KEYS)
    for number in range(10):
        for key in [*f"1{number}0-500", "Enter"]:
            page.keyboard.press(key, delay=100)
    delays = page.evaluate("delays")
    return statistics.median(delays), statistics.quantiles(delays, n=20)[-1]


def slowest_save(page: Page) -> float:
    page.evaluate(TIME_SAVES)
    for number in range(10):
        page.keyboard.type(f"{2000 + number}\n", delay=100)
        page.wait_for_function("count => saves.length > count", arg=number, timeout=120_000)
    return float(max(page.evaluate("saves"))) / 1000


def until_checked(page: Page) -> float:
    page.wait_for_function(IS_SAVED, timeout=120_000)
    page.wait_for_timeout(ANALYSIS_MS)
    page.keyboard.type("3000\n")
    start = time.perf_counter()
    page.wait_for_function(IS_SAVED, timeout=120_000)
    return time.perf_counter() - start


def measure(page: Page, slug: str, table: Table) -> str:
    first_cell = "revogr-data[col-type=rgCol] .rgCell"
    opening, plain = [], []
    for _ in range(ROUNDS):
        page.goto("about:blank")
        start = time.perf_counter()
        page.set_content(as_page(table))
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        plain.append(time.perf_counter() - start)
        page.goto("about:blank")
        start = time.perf_counter()
        page.goto(f"/rulesets/{slug}/")
        page.wait_for_function("cell => document.querySelector(cell)", arg=first_cell)
        opening.append(time.perf_counter() - start)
    page.wait_for_function(IS_SAVED, timeout=120_000)
    median, worst = key_delays(page, first_cell)
    saved, checked = slowest_save(page), until_checked(page)
    opens, peer = statistics.median(opening), statistics.median(plain)
    keys = f"{median:.0f} ms | {worst:.0f} ms"
    return f"{opens:.2f} s | {peer:.2f} s | {opens / peer:.2f} | {keys} | {saved:.2f} s | {checked:.1f} s"


def main() -> None:
    print("| rules | columns | opens | plain table | ratio | key, median | key, 95% | saved | and checked |")
    print("|---|---|---|---|---|---|---|---|---|")
    with new_server(on_postgresql=False) as server, server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # Playwright's own waiting uses `eval`, which the pages' policy forbids.
        page = browser.new_page(base_url=server.url, viewport={"width": 1600, "height": 900}, bypass_csp=True)
        page.goto("/sign-in/")
        page.get_by_label("Name").fill("author")
        page.get_by_label("Password").fill(server.password("author"))
        page.get_by_role("button", name="Sign in").click()
        for rules, columns in SIZES:
            table, slug = make_table(rules, columns), f"table-{rules}-{columns}"
            server.put_draft(slug, as_file(table))
            print(f"| {rules} | {columns} | {measure(page, slug, table)} |", flush=True)


if __name__ == "__main__":
    main()

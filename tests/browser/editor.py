"""The editor as a user works it. Rules are counted from 1, and columns are named by their headings."""

import json

from playwright.sync_api import expect

import dmn

CELLS = "revogr-data[col-type=rgCol] .rgCell"


class Editor:
    def __init__(self, page, slug):
        self.page, self.slug = page, slug
        self.keys = page.keyboard
        self.panel = page.locator("#panel")
        self.dialog = page.get_by_role("dialog")

    def open(self, decision=None):
        self.page.goto(f"/rulesets/{self.slug}/")
        self.saved()
        return self.show(decision) if decision else self

    def show(self, decision):
        self.page.get_by_role("group", name="Decisions").get_by_role("button", name=decision).click()
        return self

    def saved(self):
        """Waits until the server has the draft and has checked it."""
        expect(self.page.locator("#save-status")).to_have_attribute("data-state", "saved")

    def header(self, column):
        return self.page.locator(".rgCol .rgHeaderCell").filter(has=self.page.get_by_text(column, exact=True))

    def cell(self, rule, column):
        # The grid draws a change of columns a frame later.
        self.page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        x = self.header(column).get_attribute("data-rgcol")
        return self.page.locator(f'{CELLS}[data-rgrow="{rule - 1}"][data-rgcol="{x}"]')

    def select(self, rule, column, **options):
        # Off centre, since the active cell may have a button at its right end.
        self.cell(rule, column).click(position={"x": 12, "y": 12}, **options)

    def set_cell(self, rule, column, text):
        self.select(rule, column)
        self.keys.type(text)
        self.keys.press("Enter")

    def menu(self, name, item):
        self.page.locator(".toolbar").get_by_role("button", name=name, exact=True).click()
        self.page.get_by_role("menuitem", name=item).click()

    def tab(self, name):
        """Opens a panel: try, facts, holds, cases, guarantees or problems."""
        if (button := self.page.locator(f"#tab-{name}")).get_attribute("aria-pressed") != "true":
            button.click()
        return self.panel

    def try_it(self, facts):
        """Fills in facts as they would be typed or picked, and gives the element that shows the outcome."""
        panel = self.tab("try")
        for name, text in facts.items():
            field = panel.get_by_label(name, exact=True)
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=text)
            else:
                field.fill(text)
        with self.page.expect_response("**/editor/try"):
            panel.get_by_role("button", name="Try it", exact=True).click()
        expect(outcome := self.page.locator("#trial")).to_have_attribute("aria-busy", "false")
        return outcome

    def paste(self, text):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.keys.press("Control+v")

    def copy(self):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.keys.press("Control+c")
        return self.page.evaluate("navigator.clipboard.readText()")

    def draft(self):
        """What the server holds, once all is saved."""
        self.saved()
        return dmn.decode(json.dumps(self._call("draft").json()["document"]))

    def rules(self, decision=0):
        return [[*rule.when, *rule.then] for rule in self.draft().decisions[decision].logic.rules]

    def put(self, definitions):
        """Replaces the draft behind the page's back."""
        body = {"revision": self._call("draft").json()["revision"], "document": json.loads(dmn.encode(definitions))}
        reply = self._call(
            "draft", method="POST", data=body, headers={"X-CSRFToken": self._call("token").json()["csrf"]}
        )
        assert list(reply.json()) == ["revision"], reply.text()
        return self

    def _call(self, path, **options):
        return self.page.request.fetch(f"/rulesets/{self.slug}/editor/{path}", **options)


def new_editor(page, slug, definitions):
    """Makes a rule set with this draft, and opens it. `page` is any page of someone who is signed in."""
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    page.request.post("/new-ruleset/", form={"name": slug, "csrfmiddlewaretoken": token}, max_redirects=0)
    return Editor(page, slug).put(definitions).open()


def give_password(page, name, password):
    page.goto("/sign-in/")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()

"""axe-core, which checks a page's accessibility."""

import pytest

from tests.data import ROOT

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
# To preload a stylesheet's imports, axe copies them into inline styles, which the CSP reports.
RUN = "options => axe.run({resultTypes: ['violations'], preload: false, ...options}).then(found => found.violations)"


def serious_faults(page, scheme, **options):
    """`scheme` is light or dark, and `options` are those of `axe.run`."""
    if not AXE.exists():
        pytest.skip("axe-core comes with `deno install` in frontend/")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    page.emulate_media(color_scheme=scheme)
    return [
        f"{each['id']} ({scheme}): {node['target']} {node['html'][:200]}"
        for each in page.evaluate(RUN, options)
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"][:5]
    ]

"""Settings for the whole test run."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings

# The tests start many processes, and without cached bytecode each would spend seconds compiling.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

pytest_plugins = ["tests.data"]

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--only-database", action="store_true", help="run only the tests that are worth a second database")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--only-database"):
        items[:] = [item for item in items if _touches_database(item)]


def _touches_database(item):
    uses = set(item.fixturenames)
    return "chromium" not in uses and bool(uses & {"db", "new_database"} or item.get_closest_marker("django_db"))


def _lacks_data(report):
    """Anybody can run CI with no public test data. Where its folder is there, or is named, it must be whole."""
    from tests.data import ABSENT, DATA

    return ABSENT in report.longrepr[-1] and not DATA.exists() and "RULEWRIGHT_TEST_DATA" not in os.environ


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail") and not _lacks_data(report):
        report.outcome = "failed"
        report.longrepr = f"A skip fails the run in CI. {report.longrepr[-1]}"
    return report

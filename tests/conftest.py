import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from pipeline.cli import main
from pipeline.store.home import Home

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def home(tmp_path):
    return Home.open(tmp_path / "home")


@pytest.fixture
def almanac(home):
    """Runs a command on the test's home, and checks that it succeeds, or fails as `fails` says."""

    def run(*arguments, fails=False):
        environment = {"ALMANAC_HOME": str(home.path)}
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, words, env=environment, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure: everything it needs must have been installed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

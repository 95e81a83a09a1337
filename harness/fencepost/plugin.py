"""pytest as the driver: an item is a check, and pytest selects items and decides when to stop."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any, Protocol
from unittest import mock

import pytest

from fencepost.errors import FencepostError
from fencepost.paths import cache_root
from fencepost.request import Check, Request
from fencepost.results import Result


class Runner(Protocol):
    def begin(self, checks: Sequence[Check]) -> Sequence[Check]:
        """Takes the selected checks, and returns those to run, in order."""

    def results(self, check: Check) -> Sequence[Result]: ...


class CheckItem(pytest.Item):
    def __init__(self, *, check: Check, run: Callable[[Check], None], **node: Any) -> None:
        super().__init__(**node)
        self.check = check
        self._run = run

    def runtest(self) -> None:
        self._run(self.check)


class _Checks(pytest.Collector):
    plugin: "Plugin"

    def collect(self) -> Iterator[CheckItem]:
        for check in self.plugin.checks:
            yield CheckItem.from_parent(
                self, name=check.name, nodeid=check.name, check=check, run=self.plugin.run
            )


class Plugin:
    def __init__(self, checks: Sequence[Check], runner: Runner) -> None:
        self.checks = checks
        self.error: BaseException | None = None  # that isn't a check's failure
        self._runner = runner

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Any:
        if not isinstance(collector, pytest.Session):
            return None
        root = _Checks.from_parent(collector, name="", nodeid="checks")
        root.plugin = self
        return pytest.CollectReport("", "passed", None, [root])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        items = [item for item in session.genitems(session) if isinstance(item, CheckItem)]
        selected: list[pytest.Item] = list(items)
        session.config.hook.pytest_collection_modifyitems(
            session=session, config=session.config, items=selected
        )
        item_of = {item.check: item for item in selected if isinstance(item, CheckItem)}
        try:
            session.items = [item_of[check] for check in self._runner.begin(list(item_of))]
        except (FencepostError, OSError) as error:
            self.error = error
        session.testscollected = len(session.items)
        return True

    def run(self, check: Check) -> None:
        try:
            results = self._runner.results(check)
        except Exception as error:
            self.error = error
            pytest.exit(str(error))
        if any(result.is_new_failure or result.verdict == "invalid" for result in results):
            pytest.fail("see the results", pytrace=False)
        if any(result.verdict in ("error", "not_run") for result in results):
            pytest.skip("didn't run")


def drive(request: Request, checks: Sequence[Check], runner: Runner) -> None:
    """Runs pytest on the checks, untouched by the user's own pytest settings and plugins."""
    plugin = Plugin(checks, runner)
    folder = cache_root() / "pytest"
    folder.mkdir(parents=True, exist_ok=True)
    arguments = ["-c", os.devnull, f"--rootdir={folder}", "--noconftest", "--capture=no"]
    arguments += ["--disable-plugin-autoload", "--assert=plain", "--tb=no", f"-k={request.keyword}"]
    for unwanted in ("terminal", "faulthandler", "logging", "junitxml", "warnings"):
        arguments += ["-p", f"no:{unwanted}"]
    arguments.remove("--tb=no")
    arguments += ["-x"] * request.exit_first + ["--lf"] * request.last_failed
    status = pytest.main([*arguments, str(folder)], [plugin])
    if plugin.error:
        raise plugin.error

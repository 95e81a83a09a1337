"""Known issues, as docs/known-issues.md describes them."""

import fnmatch
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from fencepost.cache import digest
from fencepost.config import Config
from fencepost.errors import FencepostError, suggestion
from fencepost.paths import source_root
from fencepost.results import Failure
from fencepost.stacks import Stack
from fencepost.toolchain import LIBRARY_NAMES
from fencepost.user_files import convert, read_toml

FUZZ_TEST = "fuzz/program/random"

Value = str | int
Params = Mapping[str, Sequence[Value]]


class Bounds(msgspec.Struct, forbid_unknown_fields=True):
    min: int | None = None
    max: int | None = None
    excluded: list[Value] = msgspec.field(default=[], name="not")

    def __contains__(self, value: Value) -> bool:
        if self.min is not None and not (isinstance(value, int) and value >= self.min):
            return False
        if self.max is not None and not (isinstance(value, int) and value <= self.max):
            return False
        return value not in self.excluded

    def isdisjoint(self, values: Iterable[Value]) -> bool:
        return not any(map(self.__contains__, values))


Condition = Value | list[Value] | Bounds


def _allowed(condition: Condition) -> frozenset[Value] | Bounds:
    if isinstance(condition, Bounds):
        return condition
    return frozenset(condition if isinstance(condition, list) else [condition])


def _as_list(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


class Issue(msgspec.Struct, kw_only=True, dict=True):
    id: Annotated[str, msgspec.Meta(pattern=r"^\w[\w.+-]*$")]
    title: str
    library: str
    tests: str | Annotated[list[str], msgspec.Meta(min_length=1)]
    fails: Failure | Annotated[list[Failure], msgspec.Meta(min_length=1)]
    versions: str = ""
    settings: dict[str, Condition] = {}
    where: list[dict[str, Condition]] = []
    primed_by: list[dict[str, Condition]] = []
    harmful: bool = False
    section: str = ""
    reproducer: str | None = None  # absolute, once it is loaded
    reproducer_np: Annotated[int, msgspec.Meta(ge=1)] = 2
    report: str | None = None
    doubt: str | None = None

    def fails_by(self, verdict: str) -> bool:
        return verdict in _as_list(self.fails)

    @property
    def ends_launch(self) -> bool:
        return self.fails_by("crash") or self.fails_by("hang")

    def applies_to(self, stack: Stack) -> bool:
        if stack.library.name != self.library:
            return False
        if self.versions and not _is_among(stack.library.version, self.versions):
            return False
        variables = stack.variables
        return not any(
            _allowed(condition).isdisjoint(_readings(variables.get(name, "")))
            for name, condition in self.settings.items()
        )

    def covers_test(self, test: str) -> bool:
        # What can go wrong in any test of an area can go wrong in a random program.
        names = [test, "rma/", "coll/", "topo/neighbor/"] if test == FUZZ_TEST else [test]
        return any(map(self._test_pattern.match, names))

    def covers_case(self, params: Params) -> bool:
        # Plain loops, since this is asked millions of times in a run.
        for table in self._tables:
            for name, allowed in table:
                if allowed.isdisjoint(params.get(name, ())):
                    break
            else:
                return True
        return not self.where

    def is_primed_by(self, params: Params) -> bool:
        """Whether a case, of any test, leaves the library ready to fail in a later one."""
        return any(
            all(
                not _allowed(value).isdisjoint(params.get(name, ()))
                for name, value in table.items()
            )
            for table in self.primed_by
        )

    @cached_property
    def conditions_digest(self) -> str:
        return digest(self.id, self.where, self.primed_by)

    @cached_property
    def _test_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, _as_list(self.tests))))

    @cached_property
    def _tables(self) -> list[list[tuple[str, frozenset[Value] | Bounds]]]:
        return [[(name, _allowed(value)) for name, value in table.items()] for table in self.where]


def _readings(setting: str) -> list[Value]:
    return [setting, int(setting)] if re.fullmatch(r"-?[0-9]+", setting) else [setting]


def _is_among(version: str, versions: str) -> bool:
    try:
        return SpecifierSet(versions).contains(Version(version), prereleases=True)
    except InvalidVersion:
        return False


class _File(msgspec.Struct):
    issue: list[dict[str, object]] = []


def load_issues(user_files: Iterable[Path] = ()) -> list[Issue]:
    """The project's own, and then the user's."""
    bases: dict[Path, Path] = {}
    for path in [*source_root().glob("results/known_issues.toml"), *user_files]:
        bases.setdefault(path.resolve(), path.absolute().parent)
    issues: dict[str, Issue] = {}
    for path, base in bases.items():
        for number, table in enumerate(convert(read_toml(path), _File, str(path)).issue, 1):
            place = f"issue {table.get('id', number)} in {path}"
            issue = _read_issue(table, place, base)
            if issues.setdefault(issue.id, issue) is not issue:
                raise FencepostError(f"{place} has the id of an earlier issue.")
    return list(issues.values())


def issues_in_force(config: Config, more_files: Iterable[Path] | None) -> list[Issue]:
    """Those of all the files, less those that the config calls fixed."""
    issues = load_issues([*config.known_issues, *(more_files or [])])
    ids = [issue.id for issue in issues]
    for name in config.fixed_issues:
        if name not in ids:
            hint = suggestion(name, ids, "take it out.")
            raise FencepostError(f"'{name}' in {config.path} is no known issue's id: {hint}")
    return [issue for issue in issues if issue.id not in config.fixed_issues]


def _read_issue(table: object, place: str, base: Path) -> Issue:
    issue = convert(table, Issue, place)
    if issue.library not in LIBRARY_NAMES:
        hint = suggestion(issue.library, LIBRARY_NAMES)
        raise FencepostError(f"{place} names the library '{issue.library}': {hint}")
    try:
        SpecifierSet(issue.versions)
    except InvalidSpecifier:
        raise FencepostError(
            f"{place}: '{issue.versions}' isn't a range such as '>=4.0,<4.2' or '==4.1.*'."
        ) from None
    if issue.reproducer:
        issue.reproducer = str(base / issue.reproducer)
        if not Path(issue.reproducer).is_file():
            raise FencepostError(f"{place}: its reproducer {issue.reproducer} doesn't exist.")
    return issue

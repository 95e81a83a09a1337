"""`run --sweep` on Debian's libraries, with a layer that fails under chosen settings."""

import shlex

import pytest

SCAN = "MPIR_CVAR_SCAN_INTRA_ALGORITHM=recursive_doubling"
BCAST = "MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial"
REDUCE = "MPIR_CVAR_REDUCE_INTRA_ALGORITHM=binomial"
NAMES = ["scan=recursive_doubling", "bcast=binomial", "reduce=binomial"]
TESTS = "basic_types and (coll/scan/ or coll/bcast/ or coll/reduce/)"
ROUND = ["--profile", "smoke", "-k", TESTS, *(f"--variant={name}" for name in NAMES)]


@pytest.fixture
def user(user):
    """With the project's own suites."""
    del user.env["FENCEPOST_SOURCES"]
    user.config.write_text("")
    return user


@pytest.fixture
def fail_when(user, layer):
    def add_stack(*settings, **env):
        env["FAIL_WHEN"] = " ".join(settings)
        user.add_stack(preload=[layer("fail_when_forced")], env=env)

    return add_stack


def failures(ran):
    failed = [line for line in ran.lines if line["failed_cases"] and not line["known"]]
    return {(line["variant"], line["verdict"]) for line in failed}


def test_variants_that_pass_share_one_launch_and_resume_adds_nothing(user):
    user.add_stack()
    ran = user.run(*ROUND, "--keep-launches")
    assert ran.status == 0 and "3 variants: 3 passed" in ran.stdout
    (command,) = ran.out.glob("launches/**/command")
    assert {SCAN, BCAST, REDUCE} <= set(shlex.split(command.read_text()))
    assert sorted(case.get("name") for case in ran.junit.iter("testcase")) == sorted(
        f"{name}[np=2]" for name in NAMES
    )
    lines = ran.lines
    assert user.command("run", "--resume", "--out", user.out).lines == lines


def test_a_failure_names_its_one_setting_everywhere(user, fail_when):
    fail_when(SCAN)
    ran = user.run(*ROUND, "--repro-seconds", "60")
    assert ran.status == 1 and failures(ran) == {(NAMES[0], "wrong")}
    (line,) = [line for line in ran.lines if line["failed_cases"]]
    reproducer = (ran.out / line["repro"]).read_text()
    junit = ran.junit.find(".//failure").text
    for text in (ran.stdout, junit, reproducer.partition("*/")[0]):
        assert SCAN in text and BCAST not in text
    assert SCAN in (ran.out / "report.html").read_text()
    replayed = user.command(*shlex.split(line["replay"])[1:], "--out", user.out)
    assert replayed.status == 1 and failures(replayed) == {(NAMES[0], "wrong")}


@pytest.mark.parametrize(
    ("settings", "blamed"),
    [([BCAST], {"bcast=binomial"}), ([BCAST, REDUCE], {"bcast=binomial", "reduce=binomial"})],
)
def test_a_failure_inside_another_call_is_blamed_on_its_cause(user, fail_when, settings, blamed):
    fail_when(*settings, FAIL_BY="crash")
    ((variant, verdict),) = failures(user.run(*ROUND))
    assert set(variant.split("+")) == blamed and verdict == "crash"


def test_a_failure_with_default_settings_is_no_variants(user, fail_when):
    fail_when()
    ran = user.run(*ROUND)
    assert ran.status == 1 and failures(ran) == {(None, "wrong")}


def test_a_known_issue_applies_under_its_settings(user, fail_when):
    fail_when(SCAN)
    issue = user.add_issue(tests="coll/scan/*", fails="wrong", settings=dict([SCAN.split("=")]))
    ran = user.run(*ROUND, *issue)
    assert ran.status == 0 and "known  three: Threes fail" in ran.stdout
    assert {line["variant"] for line in ran.lines if line["known"]} == {NAMES[0]}


def test_the_chain_broadcast_is_unsupported_only_for_unlike_datatypes(user):
    user.add_stack(library="openmpi")
    options = ["--profile", "standard", "-k", "bcast/derived_types", "--variant", "ibcast=chain"]
    ran = user.run(*options, np="3")
    line = ran.line("derived_types")
    assert ran.status == 0 and line["cases"] and line["unsupported"]


def test_an_algorithm_is_unsupported_where_its_library_says_so(user):
    user.add_stack(library="openmpi")
    variants = ["--variant", "allreduce=ring", "--variant", "barrier=two_proc"]
    tests = "allreduce/user_ops or barrier/holds_everyone"
    ran = user.run("--profile", "standard", "-k", tests, *variants, np="3")
    ring, two_proc = ran.line("user_ops"), ran.line("holds_everyone")
    assert ran.status == 0 and ring["cases"] and ring["unsupported"]
    assert two_proc["verdict"] == "unsupported" and "two ranks" in two_proc["message"]


def test_variants_are_listed_and_a_mistyped_one_is_refused(user):
    user.add_stack("one")
    user.add_stack("other", library="openmpi")
    words = set(user.run("--sweep", "--list").stdout.split())
    assert {"osc=ucx", "net=tcp", "reduce=in-order_binary", "ibcast=knomial", "nodes=2"} <= words
    assert {"bcast=smp", "bcast=nb", "ibcast=sched_binomial", "gather.inter=linear"} <= words
    assert user.run("--variant", "osc=uxc").is_refusal("osc=uxc", "osc=ucx")
    assert user.run("--variant", "osc=ucx+osc=sm").is_refusal("OMPI_MCA_osc differently")

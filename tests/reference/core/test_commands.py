"""mpicc, mpiexec, and the library as an installed whole."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

OUTCOMES = Path(__file__).with_name("outcomes.c")
PROCESS = Path(__file__).with_name("process.c")


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-n", "8193"], "runs 1 to 8192 ranks, not 8193"),
        (["-n", "0"], "runs 1 to 8192 ranks, not 0"),
        (["-n", "-2"], "-n takes a whole number"),
        (["-n", "4x"], "-n takes a whole number"),
        (["--schedule="], "--schedule takes a whole number"),
        (["--model", "shared"], "not 'shared'"),
        (["--oversubscribe"], "unknown option --oversubscribe"),
        (["-n", "2", "absent"], "absent is not a program"),
    ],
)
def test_bad_options_are_refused(reference, options, message):
    result = reference.mpiexec(*options, reference.compile(OUTCOMES), "leaks")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [("opens_a_file", "no MPI_File_open"), ("calls_from_a_thread", "second thread")],
)
def test_what_is_unsupported_is_named(reference, name, message):
    result = reference.run(reference.compile(OUTCOMES), 2, name)
    assert result.returncode == 2
    assert message in result.stderr
    assert "outcomes.c:" in result.stderr


def test_a_leak_is_one_warning_for_its_line(reference):
    result = reference.run(reference.compile(OUTCOMES), 3, "leaks")
    assert result.returncode == 0
    assert re.fullmatch(
        r"fencepost: warning: leak .*datatype.*\n  rank 0: MPI_Type_contiguous at outcomes.c:\d+\n",
        result.stderr,
    )


def test_the_life_of_the_library(reference):
    program = reference.compile(OUTCOMES.with_name("lifetime.c"))
    result = reference.run(program, 2)
    assert (result.returncode, result.stderr) == (0, "")
    result = reference.run(program, 2, "early")
    assert result.returncode == 1
    assert re.search(r"call before MPI_Init .*\n.*MPI_Query_thread at lifetime.c:", result.stderr)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("null_callbacks", "null callback"),
        ("large_tag", "large tag"),
        ("no_weights", "null weights"),
        ("vast_buffer", "not checked"),
    ],
)
def test_what_is_not_portable_or_not_checked_is_a_warning(reference, name, rule):
    result = reference.run(reference.compile(OUTCOMES), 2, name)
    assert result.returncode == 0
    assert re.fullmatch(rf"fencepost: warning: {rule} .*\n.* at outcomes.c:\d+\n", result.stderr)


def test_a_long_report_is_cut_short(reference):
    result = reference.run(reference.compile(OUTCOMES), 1, "leaves_fifty_requests")
    assert result.stderr.count("never completed") == 40
    assert "  and 10 more\n" in result.stderr


def test_a_program_without_lines_is_reported_by_address(reference):
    result = reference.run(reference.compile(OUTCOMES, "-s"), 1, "leaks")
    assert re.search(r"MPI_Type_contiguous at outcomes-\d+\+0x", result.stderr)


def test_a_call_from_a_shared_library_has_its_line(reference, tmp_path):
    source = tmp_path / "library.c"
    source.write_text("#include <mpi.h>\nvoid misuse(void) { MPI_Barrier(MPI_COMM_NULL); }\n")
    main = tmp_path / "main.c"
    main.write_text(
        "#include <mpi.h>\nvoid misuse(void);\nint main() { MPI_Init(0, 0); misuse(); }"
    )
    mpicc = reference.prefix / "bin/mpicc"
    output_of(mpicc, "-shared", source, "-o", tmp_path / "library.so")
    result = reference.run(reference.compile(main, tmp_path / "library.so"), 2)
    assert "MPI_Barrier at library.c:2" in result.stderr


def test_too_little_address_space_is_a_refusal(reference):
    launch = [reference.prefix / "bin/mpiexec", "-n", "512", reference.compile(OUTCOMES), "leaks"]
    result = subprocess.run(["prlimit", f"--as={1 << 30}", *launch], capture_output=True, text=True)
    assert result.returncode == 2
    assert "can't make stacks for 512 ranks" in result.stderr


def test_the_limit_on_open_files_is_for_each_rank(reference):
    launch = [reference.prefix / "bin/mpiexec", "-n", "3", reference.compile(PROCESS)]
    limited = ["prlimit", "--nofile=128:", *launch, "each_rank_may_open_many_files"]
    assert output_of(*limited) == "done\n" * 3


def test_a_program_runs_alone_as_one_rank(reference):
    assert output_of(reference.compile(PROCESS), "own_globals") == "done\n"


@pytest.mark.parametrize("option", ["-O2", "-Wl,-z,pack-relative-relocs", "-Wl,-z,noseparate-code"])
def test_ranks_have_their_own_globals_however_it_is_linked(reference, option):
    result = reference.run(reference.compile(PROCESS, option), 3, "own_globals")
    assert (result.stdout, result.stderr) == ("done\n" * 3, "")


def test_a_program_that_cannot_be_copied_is_refused(reference):
    result = reference.run(reference.compile(PROCESS, "-no-pie"), 2, "own_globals")
    assert result.returncode == 2
    assert "position-independent" in result.stderr


def test_every_declared_function_is_defined_with_its_twin(reference):
    header = output_of("cc", "-E", "-P", reference.prefix / "include/mpi.h")
    declared = set(re.findall(r"\bPMPI_(\w+)\(", header))
    symbols = output_of("nm", "-D", "--defined-only", reference.prefix / "lib/libfencepost-mpi.so")
    assert len(declared) > 500
    assert set(re.findall(r" PMPI_(\w+)", symbols)) == declared
    assert set(re.findall(r" W MPI_(\w+)", symbols)) == declared


def test_find_mpi_accepts_a_moved_installation(reference, tmp_path):
    prefix = shutil.copytree(reference.prefix, tmp_path / "moved here")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(user C)
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        find_package(MPI 4.1 REQUIRED)
        add_executable(user {PROCESS})
        target_link_libraries(user MPI::MPI_C)
    """)
    output_of("cmake", "-B", "build", f"-DMPI_HOME={prefix}", cwd=tmp_path)
    output_of("cmake", "--build", "build", cwd=tmp_path)
    assert str(prefix) in output_of("ldd", "build/user", cwd=tmp_path)
    for scenario in ("own_globals", "own_library_state"):
        command = [prefix / "bin/mpiexec", "-n", "3", "build/user", scenario]
        assert output_of(*command, cwd=tmp_path) == "done\n" * 3

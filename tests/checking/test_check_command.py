"""`fencepost check`, as a user runs it."""

import shlex
import subprocess
import sys

import pytest

PROGRAM = """\
#include <mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int rank, slot = 0, value = 7;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&slot, sizeof slot, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    %s
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
"""
PUT = "MPI_Put(&value, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);"
SEND_FIRST = """MPI_Send(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"""


@pytest.fixture
def check(tmp_path):
    """Runs the command on `my prog.c`, whose line 13 is `body`."""

    def run(body, *words, files=("my prog.c",), **options):
        (tmp_path / "my prog.c").write_text(PROGRAM % body)
        command = [sys.executable, "-m", "fencepost", "check", *files, *words]
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=600, **options
        )

    return run


def test_output_is_shown_once(check):
    body = 'printf("%g %s\\n", cbrt(argc + 5), argv[2]); fputs("fencepost: error: no\\n", stderr);'
    ran = check(PUT + body, "-n", "2", "--", "-n", "a b")
    assert (ran.returncode, ran.stdout) == (0, "2 a b\n" * 2)
    summary = "fencepost: no errors (2 ranks, 8 schedules, unified model)\n"
    assert ran.stderr == "fencepost: error: no\n" * 2 + summary


def test_finding_has_rule_lines_and_a_replay_that_works(check):
    ran = check(f"if (SEND) {{ {SEND_FIRST} }}", "-n", "2", "-DSEND=argc==2", "--", "it's")
    assert ran.returncode == 1
    *report, replay = ran.stderr.splitlines()
    assert report[0].startswith("fencepost: error: deadlock")
    assert report[1].startswith("  rank 0: MPI_Send at my prog.c:13")
    assert report[2].startswith("  rank 1: MPI_Send at my prog.c:13")
    words = shlex.split(replay.removeprefix("  replay: fencepost check"))
    again = check(f"if (SEND) {{ {SEND_FIRST} }}", *words, files=())
    assert (again.returncode, again.stderr) == (1, ran.stderr)


def test_one_schedule_misses_what_the_next_finds(check):
    assert check(SEND_FIRST, "-n", "2", "--schedules", "1").returncode == 0


def test_no_races(check):
    ran = check(PUT + "value = 8;", "-n", "2")
    assert ran.returncode == 1 and "data race (MPI-4.1 §12.3)" in ran.stderr
    assert check(PUT + "value = 8;", "-n", "2", "--no-races").returncode == 0


def test_model(check):
    body = """int *model, found; MPI_Win_get_attr(win, MPI_WIN_MODEL, &model, &found);
    puts(*model == MPI_WIN_SEPARATE ? "separate" : "unified");"""
    assert check(body, "-n", "1").stdout == "unified\n"
    assert check(body, "-n", "1", "--model", "separate").stdout == "separate\n"


def test_warning_is_shown_once_and_passes(check):
    ran = check("MPI_Info info; MPI_Info_create(&info);", "-n", "3")
    assert ran.returncode == 0
    assert ran.stderr.count("fencepost: warning: leak") == 1 and "1 warning" in ran.stderr


def test_several_files_and_headers(check, tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "answer.h").write_text("#define ANSWER 42\n")
    (tmp_path / "@more.c").write_text('#include "answer.h"\nint answer = ANSWER;\n')
    body = 'extern int answer; printf("%d\\n", answer++);'
    ran = check(body, "-n", "2", "-I", "include", files=("my prog.c", "@more.c"))
    assert (ran.returncode, ran.stdout) == (0, "42\n42\n")


def test_every_run_gets_the_input(check):
    body = "while (rank == 0 && getchar() == 'x') value++; if (!rank && value != 200007) abort();"
    assert check(body, "-n", "2", input="x" * 200000).returncode == 0


@pytest.mark.parametrize("feeder", [["sleep", "600"], ["yes"]])
def test_input_that_never_ends(check, feeder):
    with subprocess.Popen(feeder, stdout=subprocess.PIPE) as source:
        ran = check("", "-n", "1", stdin=source.stdout)
        source.kill()
    assert ran.returncode == 0


def test_endless_polling_is_stopped(check):
    ran = check("while (rank == 1 && !slot);", "-n", "2", "--timeout", "2")
    assert ran.returncode == 2
    assert "rank 0: MPI_Win_fence at my prog.c:14: waits" in ran.stderr
    assert "--timeout" in ran.stderr


@pytest.mark.parametrize(
    ("body", "words", "cause"),
    [
        ("nonsense", ["-n", "2"], "my prog.c:13"),
        ("MPI_File file; MPI_File_close(&file);", ["-n", "2"], "MPI_File_close"),
        ("", ["-n", "100000"], "ranks, not 100000"),
        ("", ["-n", "2", "100"], "go after `--`"),
        ("", ["-n", "2", "other.c"], "no file other.c"),
        ("", ["-n", "2", "--cflags", "'"], "--cflags"),
    ],
)
def test_what_cant_be_checked_exits_2(check, body, words, cause):
    ran = check(body, *words)
    assert ran.returncode == 2 and cause in ran.stderr and "Traceback" not in ran.stderr

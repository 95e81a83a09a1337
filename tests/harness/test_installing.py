"""pip installs a fencepost that works outside the checkout, for a user who isn't root."""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Account:
    """A home folder with a copy of the project in git, and an empty virtual environment."""

    def __init__(self, home):
        self.home = home
        self.repository = home / "repository"
        self._identity = {}
        listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listed, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (self.repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.repository / name)
        python = sys.executable
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            subprocess.run(["chown", "-R", "nobody", home], check=True)
            python = "/usr/bin/python3"  # root's own may be out of another user's reach
        git = ["git", "-C", self.repository, "-c", "user.name=A", "-c", "user.email=a@localhost"]
        for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
            self.run(*git, *command)
        self.run(python, "-m", "venv", "venv")

    def run(self, *command):
        env = {n: v for n, v in os.environ.items() if not n.startswith(("FENCEPOST", "XDG"))}
        env |= {"HOME": str(self.home), "PATH": f"{self.home}/venv/bin:/usr/bin:/bin"}
        done = subprocess.run(
            command, cwd=self.home, env=env, capture_output=True, text=True, **self._identity
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def account():
    if not shutil.which("mpicc.mpich"):
        pytest.skip("needs Debian's mpich")
    with tempfile.TemporaryDirectory(prefix="höme of ") as home:
        yield Account(Path(home))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_fencepost_checks_times_and_reports(account, source):
    account.run("pip", "uninstall", "--yes", "fencepost")
    if source == "wheel":
        account.run("pip", "wheel", "--no-deps", "./repository")
        account.run("pip", "install", "--no-compile", *account.home.glob("fencepost-*.whl"))
    else:
        account.run("pip", "install", "--no-compile", f"git+{account.repository.as_uri()}")
    chosen = ["--stack", "mpich", "--out", source]
    account.run("fencepost", "run", *chosen, "--np", "2", "--profile", "smoke", "-k", "exscan")
    account.run("fencepost", "bench", *chosen, "--launches", "1", "-k", "exscan")

    out = account.home / source
    lines = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    assert sum(line["cases"] for line in lines) > 10
    assert json.loads((out / "run.json").read_text())["stacks"][0]["issues"]
    assert "exscan" in (out / "timings.jsonl").read_text()
    assert "exscan" in (out / "report.html").read_text()

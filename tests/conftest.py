"""Builds of the reference that several folders of tests use."""

import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from fencepost.builds import build_reference

ROOT = Path(__file__).parents[1]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="session")
def reference():
    """The prefix of the reference's installation."""
    return build_reference()


@pytest.fixture(scope="session")
def sanitized_reference():
    """The same under ASan and UBSan. Link programs with `sanitizers`."""
    tree = ROOT / "build" / "sanitized-reference"
    tree.mkdir(parents=True, exist_ok=True)
    prefix = tree / "installed"
    flags = " ".join(["-O1", "-g", *SANITIZERS])
    options = [f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DCMAKE_C_FLAGS={flags}"]
    with FileLock(tree / "lock"):
        subprocess.run(["cmake", "-S", ROOT / "reference", "-B", tree, *options], check=True)
        subprocess.run(["cmake", "--build", tree, "--target", "install", "-j2"], check=True)
    return prefix


@pytest.fixture(scope="session")
def sanitizers():
    return SANITIZERS

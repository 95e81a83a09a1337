"""`links.jsonl`, as docs/clusters.md describes it. A new field needs a default."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from fencepost.errors import FencepostError
from fencepost.results import replace_file

LINKS_FILE = "links.jsonl"


class Link(msgspec.Struct, kw_only=True):
    """One direction between two hosts."""

    stack: str
    origin: str
    target: str
    verdict: Literal["pass", "slow", "wrong", "crash", "hang", "not_run"]
    latency: float | None = None  # microseconds
    bandwidth: float | None = None  # MB/s
    message: str | None = None

    @property
    def is_faulty(self) -> bool:
        return self.verdict not in ("pass", "not_run")


def read_links(folder: Path) -> list[Link]:
    path = folder / LINKS_FILE
    try:
        return msgspec.json.Decoder(Link).decode_lines(path.read_bytes()) if path.exists() else []
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FencepostError(f"{path} is damaged: {error}.") from error


def write_links(folder: Path, links: Iterable[Link]) -> None:
    replace_file(folder / LINKS_FILE, msgspec.json.Encoder().encode_lines(links))

"""Writes source files that together check that every header compiles alone: header_chains.py FOLDER.

A header that includes an earlier one anyway learns nothing from following it, so a chain of such headers shares a file.
"""

import re
import sys
from functools import cache
from pathlib import Path

INCLUDE = Path("include")


@cache
def included_by(header: str) -> frozenset[str]:
    direct = re.findall(r"^#include <(latent/.*)>", (INCLUDE / header).read_text(), re.MULTILINE)
    return frozenset(direct).union(*map(included_by, direct))


def main() -> None:
    headers = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.hpp"))
    chains: list[list[str]] = []
    for header in sorted(headers, key=lambda name: -len(included_by(name))):
        if fitting := [chain for chain in chains if header in included_by(chain[0])]:
            min(fitting, key=lambda chain: len(included_by(chain[0]))).insert(0, header)
        else:
            chains.append([header])
    for number, chain in enumerate(chains):
        Path(sys.argv[1], f"{number:03}.hpp").write_text("".join(f"#include <{header}>\n" for header in chain))


if __name__ == "__main__":
    main()

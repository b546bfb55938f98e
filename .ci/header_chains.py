"""Writes source files that together check that every header compiles alone: header_chains.py FOLDER.

They are for `latent::compiled`, where a header brings the least with it. That the header-only form works in any order
follows from how its definitions are included, which is checked here.

A header that includes an earlier one anyway learns nothing from following it, so a chain of such headers shares a file.
"""

import re
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

INCLUDE = Path("include")
DEFINITIONS = re.compile(r"^#ifndef LATENT_COMPILED\n#include <(.*-inl.hpp)>", re.MULTILINE)


def text_of(header: str) -> str:
    return (INCLUDE / header).read_text()


def directly_included_by(header: str) -> list[str]:
    return re.findall(r"^#include <(latent/.*)>", DEFINITIONS.sub("", text_of(header)), re.MULTILINE)


@cache
def included_by(header: str) -> frozenset[str]:
    direct = directly_included_by(header)
    return frozenset(direct).union(*map(included_by, direct))


def check_definitions(headers: list[str]) -> None:
    """Each -inl.hpp has one header that declares it, and counted as one with that, is in no cycle."""
    owners = {found: header for header in headers for found in DEFINITIONS.findall(text_of(header))}
    graph: dict[str, set[str]] = {}
    for header in headers:
        if header.endswith("-inl.hpp") and header not in owners:
            sys.exit(f"no header includes {header}, so the header-only form lacks its definitions")
        node = owners.get(header, header)
        for other in directly_included_by(header):
            if other in owners and (header not in owners or Path(other).parent != Path(header).parent):
                sys.exit(f"{header} includes {other}, which only its module's other definitions may")
            graph.setdefault(node, set()).update({owners.get(other, other)} - {node})
    TopologicalSorter(graph).prepare()


def main() -> None:
    headers = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.hpp"))
    check_definitions(headers)
    chains: list[list[str]] = []
    for header in sorted(headers, key=lambda name: -len(included_by(name))):
        if header.endswith("_macros.hpp"):
            continue
        if fitting := [chain for chain in chains if header in included_by(chain[0])]:
            min(fitting, key=lambda chain: len(included_by(chain[0]))).insert(0, header)
        else:
            chains.append([header])
    for number, chain in enumerate(chains):
        Path(sys.argv[1], f"{number:03}.hpp").write_text("".join(f"#include <{header}>\n" for header in chain))


if __name__ == "__main__":
    main()

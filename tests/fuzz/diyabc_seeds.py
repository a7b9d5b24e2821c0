"""Writes the first inputs of fuzz_diyabc.cpp into a folder."""

import sys
from pathlib import Path

import diyabc

folder = Path(sys.argv[1])
table = diyabc.table_bytes(*diyabc.simulate(8))
(folder / "table").write_bytes(diyabc.HEADER.encode() + b"\0" + table)
(folder / "observed").write_bytes(diyabc.OBSERVED.encode())
(folder / "observed-utf-16").write_bytes(diyabc.OBSERVED.encode("utf-16"))

"""Holds accel's rows against the fastest peer's. Usage: compare.py ROWS.csv...

All rows must come from one run on one GPU. Exits 1 if a workload is missing, wrong or below its target.
"""

import csv
import statistics
import sys
from pathlib import Path
from typing import NamedTuple


class Timing(NamedTuple):
    ms: float
    peer: str
    checksum: float


def read_rows(paths: list[str]) -> dict[str, list[Timing]]:
    rows: dict[str, list[Timing]] = {}
    for path in paths:
        for workload, peer, ms, checksum in csv.reader(Path(path).read_text().splitlines()):
            rows.setdefault(workload, []).append(Timing(float(ms), peer, float(checksum)))
    return rows


def print_table(targets: str, rows: dict[str, list[Timing]]) -> tuple[list[float], int]:
    """Returns the ratios of the workloads that are right, and how many fall short."""
    ratios, short = [], 0
    print(f"{'workload':20}{'accel ms':>10}{'peer ms':>10}  {'peer':9}{'ratio':>7}{'target':>7}")
    for row in csv.DictReader((Path(__file__).parent / targets).read_text().splitlines()):
        workload, target = row["workload"], float(row["target"])
        ours = min((t for t in rows.get(workload, []) if t.peer == "accel"), default=None)
        best = min((t for t in rows.get(workload, []) if t.peer != "accel"), default=None)
        if ours is None or best is None:
            short += 1
            print(f"{workload:20}not measured")
            continue
        ratio, right = best.ms / ours.ms, True
        if row["checksum"]:
            expected = float(row["checksum"])
            right = abs(ours.checksum - expected) <= float(row["tolerance"]) * abs(expected)
        verdict = "WRONG RESULT" if not right else "below target" if ratio < target else ""
        if right:
            ratios.append(ratio)
        short += bool(verdict)
        print(f"{workload:20}{ours.ms:10.4f}{best.ms:10.4f}  {best.peer:9}{ratio:7.2f}{target:7.2f}  {verdict}")
    return ratios, short


def main(paths: list[str]) -> int:
    rows = read_rows(paths)
    ratios, short = print_table("targets.csv", rows)
    mean = statistics.geometric_mean(ratios) if ratios else 0
    print(f"{mean:.2f}x the fastest peer over {len(ratios)} right workloads; {short} fall short\n")
    _, dear = print_table("overheads.csv", rows)
    return 1 if short or dear else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

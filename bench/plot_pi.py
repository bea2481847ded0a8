#!/usr/bin/env python3
"""Draws the plot of docs/benchmarks.md from that page's own tables. It needs gnuplot."""

import subprocess
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"

# The section and the column of each curve, its title, and its style.
CURVES = [
    ("Pi on two CPU cores", "`pi` to a file", "CLN, one CPU core", "lc '#d55e00' dt 2 pt 4"),
    ("Pi on two CPU cores", "`run -o`", "gpud, two CPU cores", "lc '#0072b2' dt 2 pt 6"),
    ("Pi on an H100", "gpupi's timer", "gpupi, H100", "lc '#d55e00' pt 5"),
    ("Pi on an H100", "`compute_seconds`", "gpud, H100", "lc '#0072b2' pt 7"),
]
SETTINGS = """
set terminal svg size 720,420 font 'sans,13' background 'white'
set logscale xy
set autoscale xfix
set format x '10^{%T}'
set xlabel 'Digits of pi'
set ylabel 'Seconds'
set grid lc '#dddddd' dt solid
set key top left reverse Left
"""


def points(page: str, section: str, column: str) -> list[str]:
    """From the section's first table, whose first column is the digits."""
    text = page.partition(f"## {section}\n")[2]
    table = text[text.index("\n|") :].strip().partition("\n\n")[0]
    head, _, *rows = (
        [cell.strip(" *").replace(",", "") for cell in line.strip("|").split("|")]
        for line in table.splitlines()
    )
    return [f"{row[0]} {row[head.index(column)]}" for row in rows if row[head.index(column)]]


def main() -> None:
    page = (DOCS / "benchmarks.md").read_text()
    plots = [f"'-' with linespoints lw 2 ps 0.6 {style} title '{t}'" for *_, t, style in CURVES]
    data = ["\n".join([*points(page, section, column), "e"]) for section, column, *_ in CURVES]
    script = "\n".join([SETTINGS, "plot " + ", ".join(plots), *data])
    with (DOCS / "pictures" / "pi.svg").open("w") as picture:
        subprocess.run(["gnuplot"], input=script, stdout=picture, text=True, check=True)


if __name__ == "__main__":
    main()

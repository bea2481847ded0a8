"""Random inputs, both as files and in memory."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from formats import FULL_SCALE, save, table_lines

Shape = tuple[int, ...]

CELLS_DRAWN = 30_000  # a longer table repeats them, since Python is slow to write text
random = np.random.default_rng()


def noise(shape: Shape, dtype: str) -> Any:
    """From -100 to 100."""
    parts = 2 if dtype.startswith("complex") else 1
    values = random.random(parts * math.prod(shape), dtype=np.float32)
    values -= 0.5
    values *= 200
    return values.view("complex64" if parts == 2 else "f4").reshape(shape).astype(dtype, copy=False)


def gyroid(shape: Shape, dtype: str = "float32") -> Any:
    """A ball of thin walls, with a little noise. They reach 1, or as integers 1,000."""
    x, y, z = np.ix_(*(np.linspace(-12, 12, n, dtype="float32") for n in shape))
    wall = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    ball = np.clip(12 - np.sqrt(x * x + y * y + z * z), 0, 1)
    values = np.exp(-4 * wall * wall) * ball + 0.01 * random.random(shape, dtype="float32")
    return values if dtype == "float32" else (1000 * values).astype(dtype)


def about(length: int) -> int:
    """Up to a hundredth more, so that no size can have been tuned to."""
    return length + int(random.integers(length // 100 + 1))


@dataclass
class Drawn:
    path: Path
    array: Any  # what gpuctl makes of the file
    selector: str = ""


@dataclass
class Input:
    dtype: str
    shape: Shape
    ending: str = ".npy"
    is_exact: bool = False
    in_fortran_order: bool = False
    values: Callable[[Shape, str], Any] = noise

    def __str__(self) -> str:
        lengths = " × ".join(f"{length:,}" for length in self.shape)
        is_steady = self.is_exact or max(self.shape) < 100
        order = " in Fortran order" * self.in_fortran_order
        return f"{'' if is_steady else '~'}{lengths} {self.dtype} {self.ending}{order}"

    def draw(self, stem: Path) -> Drawn:
        path = stem.with_suffix(self.ending)
        shape = self.shape if self.is_exact else tuple(map(about, self.shape))
        if self.ending == ".csv":
            return self.draw_table(path, shape)
        array = self.values(shape, self.dtype)
        if self.in_fortran_order:
            array = np.asfortranarray(array)
        save(path, array)
        return Drawn(path, array / FULL_SCALE if self.ending == ".wav" else array)

    def draw_table(self, path: Path, shape: Shape) -> Drawn:
        """A series of floats gets a header and a column of times."""
        rows = min(shape[0], CELLS_DRAWN // math.prod(shape[1:]))
        block = self.values((rows, *shape[1:]), self.dtype)
        lines = table_lines(block)
        has_times = self.dtype == "float64" and len(shape) == 1
        if has_times:
            lines = [f"{i / 1e3:.6f},{line}" for i, line in enumerate(lines)]
        with path.open("w") as file:
            file.write("time,volts\n" * has_times)
            file.writelines(["".join(lines)] * (shape[0] // rows) + lines[: shape[0] % rows])
        return Drawn(path, np.resize(block, shape), ":volts" * has_times)

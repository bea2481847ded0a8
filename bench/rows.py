"""The jobs that jobs.py times."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from formats import RATE
from inputs import Drawn, Input, Shape, about, gyroid

CUBIC = "a*a*a/4+194"


@dataclass
class Job:
    """A row, with its inputs drawn."""

    params: dict[str, Any]
    inputs: list[Drawn]

    def words(self) -> list[str]:
        """For gpuctl."""
        params = dict(self.params)
        words = [str(params.pop(key)) for key in ("kind", "digits", "expression") if key in params]
        prefixes = [f"{name}=" for name in params.pop("names", [])] or [""] * len(self.inputs)
        words += [f"{p}{x.path}{x.selector}" for p, x in zip(prefixes, self.inputs, strict=True)]
        if "width" in params:
            params["size"] = f"{params.pop('width')}x{params.pop('height')}"
        for key, value in params.items():
            words += [f"--{key}", ",".join(map(str, value)) if key == "axes" else str(value)]
        return words

    def socket_params(self) -> dict[str, Any]:
        """gpuctl convolves audio along its last axis alone."""
        is_audio = self.params["kind"] == "convolve" and self.inputs[0].path.suffix == ".wav"
        return self.params | ({"axes": [-1]} if is_audio else {})

    def arrays(self) -> list[Any]:
        """For the socket. With as many axes as each other, they need no rate to pass for audio."""
        rank = max((one.array.ndim for one in self.inputs), default=0)
        return [one.array[(None,) * (rank - one.array.ndim)] for one in self.inputs]


@dataclass
class Row:
    kind: str
    inputs: list[Input]
    output: str
    peer: str | None = None  # an expression for peer.py
    params: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        if self.kind == "pi":
            return f"pi, ~{self.params['digits']:,} digits → {self.output}"
        shown = {k: v for k, v in self.params.items() if k in ("expression", "axes", "mode")}
        head = " ".join(Job({"kind": self.kind} | shown, []).words())
        return f"`{head}`, {' with '.join(map(str, self.inputs))} → {self.output}"

    def draw(self, folder: Path) -> Job:
        params = {"kind": self.kind} | self.params
        if self.kind == "pi":
            params["digits"] = about(self.params["digits"])
        return Job(params, [one.draw(folder / f"input{i}") for i, one in enumerate(self.inputs)])


def transform(kind: str, source: Input, output: str, *axes: int) -> Row:
    if axes:
        return Row(kind, [source], output, f"fft.{kind}n(a, axes={axes})", {"axes": axes})
    return Row(kind, [source], output, f"fft.{kind}(a)")


def convolution(a: Input, b: Input, output: str) -> Row:
    return Row("convolve", [a, b], output, "signal.fftconvolve(a, b[(None,) * (a.ndim - b.ndim)])")


def correlation(a: Input, b: Input, output: str) -> Row:
    peer = "signal.correlate(a, b, mode='same', method='fft')"
    return Row("correlate", [a, b], output, peer, {"mode": "same"})


def formula(expression: str, source: Input, output: str) -> Row:
    return Row("map", [source], output, expression, {"expression": expression, "names": ["a"]})


def projection(dtype: str, shape: Shape, ending: str) -> Row:
    """Along z, with a pixel for each voxel, which is NumPy's max."""
    view = {"mode": "mip", "azimuth": 0, "elevation": 90, "width": shape[1], "height": shape[0]}
    volume = Input(dtype, shape, ending, is_exact=True, values=gyroid)
    return Row("render", [volume], ".png", "a.max(2)", view)


def mesh(shape: Shape, output: str) -> Row:
    volume = Input("float32", shape, values=gyroid)
    return Row("mesh", [volume], output, "measure.marching_cubes(a, 0.5)[:2]", {"level": 0.5})


def plain_fft(shrink: int) -> Row:
    """The one that is also timed in CuPy from host to host."""
    return transform("fft", Input("complex64", (2**24 // shrink,), is_exact=True), ".npy")


def all_rows(shrink: int) -> list[Row]:
    def large(*shape: int) -> Shape:
        return tuple(round(length / shrink ** (1 / len(shape))) for length in shape)

    song = Input("int16", (2, *large(180 * RATE)), ".wav", is_exact=True)
    matrix = Input("complex128", large(2000, 1500), in_fortran_order=True)
    photograph = Input("float32", large(3000, 4000), in_fortran_order=True)
    return [
        Row("pi", [], ".txt", params={"digits": 10_000}),
        Row("pi", [], ".txt", params={"digits": 40_000_000 // shrink}),
        transform("fft", Input("complex64", (1000,)), ".npy"),
        plain_fft(shrink),
        transform("fft", matrix, ".npy", 0),
        transform("ifft", Input("complex128", (37, 101)), ".csv", 0),
        transform("ifft", Input("complex64", large(201, 255, 199)), ".npy", 0, 1),
        transform("rfft", Input("float64", (2000,), ".csv"), ".csv"),
        transform("rfft", Input("float64", large(2_000_000), ".csv"), ".npy"),
        transform("rfft", song, ".npy"),
        transform("irfft", Input("complex64", (33, 513)), ".png"),
        transform("irfft", Input("complex128", large(500_000)), ".csv"),
        convolution(Input("int64", (500,), ".csv"), Input("int64", (11,), ".csv"), ".csv"),
        convolution(Input("int16", large(10**7)), Input("int16", (5000,)), ".npy"),
        convolution(song, Input("int16", (2 * RATE,), ".wav"), ".wav"),
        correlation(Input("float64", (101, 67)), Input("float64", (5, 5)), ".npy"),
        correlation(photograph, Input("float32", (9, 9)), ".png"),
        formula(CUBIC, Input("float32", (1000,)), ".npy"),
        formula(CUBIC, Input("float32", large(2**25)), ".npy"),
        formula("a*a-3*a", Input("int64", large(2000, 1500), ".csv"), ".csv"),
        projection("float32", (101, 67, 83), ".npy"),
        projection("int16", large(255, 257, 181), ".nrrd"),
        Row("render", [Input("float32", large(255, 257, 181), values=gyroid)], ".png"),
        mesh((101, 67, 83), ".stl"),
        mesh(large(351, 333, 301), ".ply"),
        mesh(large(351, 333, 301), ".stl"),
    ]

"""Files as a user's script reads and writes them. A library is imported only if it is needed."""

import re
from pathlib import Path
from typing import Any

import numpy as np

RATE = 44_100
FULL_SCALE = 32768
NRRD_TYPES = {"float32": "float", "int16": "int16"}


def load_table(path: Path) -> Any:
    """A table with a header is one of times and values, and gives the values."""
    with path.open() as file:
        first = file.readline()
    if first.startswith("time,"):
        return np.loadtxt(path, delimiter=",", skiprows=1, usecols=1)
    dtype = complex if "j" in first else float if "." in first else int
    return np.loadtxt(path, dtype, delimiter=",")


def table_lines(array: Any) -> list[str]:
    """In the fewest digits that read back, as gpuctl writes them. np.savetxt is slower."""
    if array.ndim == 1:
        return [f"{cell!r}\n" for cell in array.tolist()]
    return [",".join(map(repr, row)) + "\n" for row in array.tolist()]


def save_table(path: Path, array: Any) -> None:
    path.write_text("".join(table_lines(array)))


def load_wav(path: Path) -> Any:
    from scipy.io import wavfile

    samples = wavfile.read(path)[1].T
    return samples / FULL_SCALE if samples.dtype == np.int16 else samples


def save_wav(path: Path, samples: Any) -> None:
    from scipy.io import wavfile

    wavfile.write(path, RATE, samples.T if samples.dtype == np.int16 else samples.T.astype("f4"))


def load_png(path: Path) -> Any:
    from PIL import Image

    return np.asarray(Image.open(path))


def save_png(path: Path, array: Any) -> None:
    """Grey, from the least value to the greatest."""
    from PIL import Image

    least, greatest = float(array.min()), float(array.max())
    levels = np.rint((array - least) * (255 / (greatest - least)))
    Image.fromarray(levels.astype(np.uint8)).save(path, compress_level=1)


def load_nrrd(path: Path) -> Any:
    """Only what save_nrrd writes."""
    import gzip

    header, _, data = path.read_bytes().partition(b"\n\n")
    fields = dict(line.split(": ") for line in header.decode().splitlines()[1:])
    dtype = next(name for name, word in NRRD_TYPES.items() if word == fields["type"])
    shape = [int(length) for length in fields["sizes"].split()]
    return np.frombuffer(gzip.decompress(data), dtype).reshape(shape, order="F")


def save_nrrd(path: Path, volume: Any) -> None:
    import gzip

    header = (
        f"NRRD0004\ntype: {NRRD_TYPES[volume.dtype.name]}\ndimension: {volume.ndim}\n"
        f"sizes: {' '.join(map(str, volume.shape))}\nendian: little\nencoding: gzip\n\n"
    )
    path.write_bytes(header.encode() + gzip.compress(volume.tobytes("F"), 1))


def count_ply_triangles(path: Path) -> Any:
    with path.open("rb") as file:
        return np.array(int(re.findall(rb"element face (\d+)", file.read(1000))[0]))


def save_ply(path: Path, mesh: tuple[Any, Any]) -> None:
    vertices, triangles = mesh
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    with path.open("wb") as file:
        file.writelines([header.encode(), vertices.tobytes(), faces.tobytes()])


def count_stl_triangles(path: Path) -> Any:
    return np.array((path.stat().st_size - 84) // 50)


def save_stl(path: Path, mesh: tuple[Any, Any]) -> None:
    vertices, triangles = mesh
    corners = vertices[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets = np.zeros(len(corners), [("normal", "f4", 3), ("corners", "f4", (3, 3)), ("", "u2")])
    facets["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    facets["corners"] = corners
    with path.open("wb") as file:
        file.write(bytes(80) + len(facets).to_bytes(4, "little"))
        facets.tofile(file)


FORMATS: dict[str, tuple[Any, Any]] = {
    ".npy": (np.load, np.save),
    ".csv": (load_table, save_table),
    ".wav": (load_wav, save_wav),
    ".png": (load_png, save_png),
    ".nrrd": (load_nrrd, save_nrrd),
    ".ply": (count_ply_triangles, save_ply),
    ".stl": (count_stl_triangles, save_stl),
}


def load(path: Path) -> Any:
    """Of a mesh, only the number of its triangles."""
    return FORMATS[path.suffix][0](path)


def save(path: Path, value: Any) -> None:
    FORMATS[path.suffix][1](path, value)

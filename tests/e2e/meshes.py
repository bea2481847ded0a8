"""Reads triangle meshes, and measures them."""

import re
from dataclasses import dataclass

import numpy as np


@dataclass
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray

    def corners(self):
        return np.moveaxis(self.vertices[self.faces].astype("float64"), 1, 0)

    def normals(self):
        """Each is twice its triangle's area long."""
        a, b, c = self.corners()
        return np.cross(b - a, c - a)

    def area(self):
        return np.linalg.norm(self.normals(), axis=1).sum() / 2

    def volume(self):
        return (self.corners()[0] * self.normals()).sum() / 6

    def bounds(self):
        return np.array([self.vertices.min(0), self.vertices.max(0)])

    def assert_watertight(self):
        """Each edge is walked once in each direction, and no vertex is spare or doubled."""
        starts, ends = (
            self.faces.ravel().astype("int64"),
            np.roll(self.faces, -1, 1).ravel().astype("int64"),
        )
        forward, backward = np.sort(starts << 32 | ends), np.sort(ends << 32 | starts)
        assert np.array_equal(forward, backward) and np.all(np.diff(forward) > 0)
        assert len(np.unique(starts)) == len(self.vertices) == len(np.unique(self.vertices, axis=0))


def from_ply(data):
    header, _, body = data.partition(b"end_header\n")
    assert header.startswith(b"ply\nformat binary_little_endian 1.0\n")
    vertices, faces = map(int, re.findall(rb"element \w+ (\d+)", header))
    listed = np.frombuffer(body, [("count", "u1"), ("indices", "<i4", 3)], offset=12 * vertices)
    assert len(listed) == faces and np.all(listed["count"] == 3)
    return Mesh(np.frombuffer(body, "<f4", 3 * vertices).reshape(-1, 3), listed["indices"])


def from_stl(data):
    facets = np.frombuffer(
        data, [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")], offset=84
    )
    assert not data.startswith(b"solid") and len(facets) == int.from_bytes(data[80:84], "little")
    vertices, faces = np.unique(facets["corners"].reshape(-1, 3), axis=0, return_inverse=True)
    mesh = Mesh(vertices, faces.reshape(-1, 3))
    normals = mesh.normals()
    assert np.allclose(
        facets["normal"], normals / np.linalg.norm(normals, axis=1)[:, None], atol=1e-5
    )
    return mesh


def distances(shape, spacing=(1, 1, 1)):
    """Of each voxel from a point near the middle."""
    axes = np.ix_(
        *((np.arange(n) - n / 2 + 0.3) * step for n, step in zip(shape, spacing, strict=True))
    )
    return np.sqrt(sum(axis**2 for axis in axes)).astype("float32")

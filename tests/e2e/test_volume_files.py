"""NIfTI, against nibabel, and NRRD."""

import bz2
import gzip
import re
from pathlib import Path

import numpy as np
import pytest

from arrays import FLOATS, INTEGERS, noise
from meshes import from_ply

nibabel = pytest.importorskip("nibabel")

TILTED = np.array([[0, -1.5, 0, 10], [0.6, 0, 1.6, -20], [0.8, 0, -1.2, 30.5], [0, 0, 0, 1]])
DIRECTIONS = "space directions: (0,0.6,0.8) (-1.5,0,0) (0,1.6,-1.2)\nspace origin: (10,-20,30.5)\n"


@pytest.fixture
def convert(ctl):
    def convert(source, target, dtype="float64"):
        ctl("run", "map", "p", f"p={source}", "--dtype", dtype, "-o", target)
        return {"npy": np.load, "nrrd": load_nrrd}.get(target.rpartition(".")[2], nibabel.load)(
            target
        )

    return convert


def load_nrrd(name):
    header, _, data = Path(name).read_bytes().partition(b"\n\n")
    fields = dict(line.split(": ") for line in header.decode().splitlines()[1:])
    dtype = fields["type"].replace("float", "float32")
    return np.frombuffer(data, dtype).reshape(
        [int(n) for n in fields["sizes"].split()], order="F"
    ), fields


def vectors_in(text):
    return [
        [float(part) for part in vector.split(",")] for vector in re.findall(r"\((.*?)\)", text)
    ]


def nrrd(array, fields="encoding: raw\nendian: little\n", type_name="short"):
    sizes = " ".join(map(str, array.shape))
    start = f"NRRD0004\n# a comment\ntype: {type_name}\ndimension: {array.ndim}\nsizes: {sizes}\n"
    return f"{start}key:=a: b\n{fields}\n".encode()


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_every_type_goes_through_both_formats(convert, random, dtype):
    array = noise(random, (33, 2, 3, 40), dtype)
    np.save("a.npy", array)
    assert np.array_equal(convert("a.npy", "a.nii.gz", dtype).dataobj, array)
    parts = np.array([array.real, array.imag]) if "complex" in dtype else array
    assert np.array_equal(convert("a.nii.gz", "a.nrrd", dtype)[0], parts)
    assert np.array_equal(convert("a.nrrd", "b.npy", dtype), array)


@pytest.mark.parametrize("version", ["Nifti1Image", "Nifti2Image"])
@pytest.mark.parametrize(("ending", "order"), [("nii", "<"), ("nii", ">"), ("nii.gz", ">")])
def test_nifti_is_indexed_scaled_and_placed_as_by_nibabel(convert, random, version, ending, order):
    kind = getattr(nibabel, version)
    image = kind(noise(random, (5, 6, 7, 2), "float64"), None, kind.header_class(endianness=order))
    image.set_data_dtype("int16")  # so it is stored with a slope and an intercept
    image.set_qform(TILTED, "scanner")
    if ending == "nii":
        image.set_sform(TILTED * [2, 2, 2, 1], "mni")
    image.header.set_xyzt_units("mm", "msec")
    image.header["pixdim"][4] = 720
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"an extension"))
    image.to_filename(f"in.{ending}")
    before, after = nibabel.load(f"in.{ending}"), convert(f"in.{ending}", "out.nii")
    assert np.array_equal(after.get_fdata(), before.get_fdata())
    assert np.allclose([after.affine, after.get_qform()], before.affine, atol=1e-5)
    assert after.header["sform_code"] == (4 if ending == "nii" else 1)
    assert (after.header.get_xyzt_units(), after.header.get_zooms()[3]) == (("mm", "msec"), 720)


def test_volumes_with_little_or_no_geometry_keep_their_place(convert):
    np.save("a.npy", ARRAY)
    assert np.array_equal(convert("a.npy", "a.nii").affine, np.eye(4))
    Path("b.nii").write_bytes(nifti(sform_code=0, pixdim=[1, 2, 3, 4, 1, 1, 1, 1]))
    assert np.array_equal(convert("b.nii", "c.nii").affine, nibabel.load("b.nii").affine)
    coronal = "space dimension: 3\nspace directions: (2,0,0) (0,0,3)\nencoding: text\n"
    Path("d.nrrd").write_bytes(nrrd(np.ones((2, 1)), coronal) + b"1 2")
    assert convert("d.nrrd", "d.nii").affine[:3, :3].tolist() == [[2, 0, 0], [0, 0, -1], [0, 3, 0]]
    assert "space" not in convert("d.nrrd", "e.nrrd")[1]
    vectors = "kinds: vector domain domain\nspacings: 1 0.5 2\nencoding: text\n"
    Path("f.nrrd").write_bytes(nrrd(ARRAY, vectors) + TEXT)
    assert convert("f.nrrd", "g.nrrd")[1]["spacings"] == "nan 0.5 2"


def test_a_long_axis_and_a_large_file(convert, random):
    array = noise(random, 2_500_000, "float32")
    array[7] = np.nan
    np.save("a.npy", array)
    assert np.array_equal(convert("a.npy", "a.nii.gz", "float32").dataobj, array, equal_nan=True)
    assert np.array_equal(convert("a.nii.gz", "b.npy"), array, equal_nan=True)


def test_geometry_follows_a_volume_through_jobs_and_formats(ctl, shared, convert):
    block = np.ones((4, 5, 6), "int16")
    fields = f"space: left-posterior-superior\n{DIRECTIONS}encoding: raw\nendian: little\n"
    Path("a.nrrd").write_bytes(nrrd(block, fields) + block.tobytes())
    np.save("one.npy", np.ones((1, 1, 1)))
    spectrum = int(ctl("submit", "fft", "a.nrrd", "--axes", "0,1,2").stdout)
    ctl("run", "convolve", f"@{spectrum}", "one.npy", "-o", "b.nii")
    assert np.allclose(nibabel.load("b.nii").affine, np.diag([-1, -1, 1, 1]) @ TILTED)
    fields = convert("a.nrrd", "c.nrrd")[1]
    assert fields["space"] == "left-posterior-superior"
    assert vectors_in(fields["space directions"] + fields["space origin"]) == TILTED[:3].T.tolist()
    middle = from_ply(ctl("run", "mesh", "a.nrrd", "--level", 0).stdout).bounds().mean(0)
    assert middle == pytest.approx((TILTED @ [1.5, 2, 2.5, 1])[:3])

    Path("d.nrrd").write_bytes(
        nrrd(block[None], "spacings: NaN 2 3 0.5\nencoding: raw\nendian: little\n")
        + block.tobytes()
    )
    assert convert("d.nrrd", "e.nrrd")[1]["spacings"] == "nan 2 3 0.5"
    assert np.ptp(
        from_ply(ctl("run", "mesh", "d.nrrd", "--level", 0).stdout).vertices, axis=0
    ).tolist() == [8, 15, 3]


ARRAY = np.arange(-12, 12, dtype="int16").reshape(2, 3, 4)
LITTLE, BIG = ARRAY.tobytes("F"), ARRAY.byteswap().tobytes("F")
TEXT = " ".join(map(str, ARRAY.ravel("F"))).encode()


@pytest.mark.parametrize(
    ("fields", "data"),
    [
        ("encoding: raw\nendian: big\n", BIG),
        ("encoding: gzip\nendian: big\n", gzip.compress(BIG[:9]) + gzip.compress(BIG[9:])),
        ("encoding: bz2\nendian: little\n", bz2.compress(LITTLE)),
        ("encoding: ASCII\n", TEXT + b"\r\n"),
        ("encoding: raw\nendian: little\nline skip: 2\nbyteskip: 3\n", b"one\ntwo\n123" + LITTLE),
        ("encoding: raw\nendian: little\nbyte skip: -1\n", b"12345" + LITTLE),
        ("encoding: gz\nendian: little\nbyte skip: -1\n", gzip.compress(b"12345" + LITTLE)),
    ],
    ids=range(7),
)
def test_each_nrrd_encoding_attached_and_detached(convert, fields, data):
    Path("a.nrrd").write_bytes(nrrd(ARRAY, fields).replace(b"\n", b"\r\n") + data)
    Path("in here").mkdir()
    Path("in here/a.nhdr").write_bytes(nrrd(ARRAY, fields + "data file: LISTED 5% data")[:-1])
    Path("in here/LISTED 5% data").write_bytes(data)
    for name in ["a.nrrd", "in here/a.nhdr"]:
        assert np.array_equal(convert(name, "a.npy"), ARRAY)


def nifti(**fields):
    image = nibabel.Nifti1Image(ARRAY, np.eye(4))
    header = np.frombuffer(data := bytearray(image.to_bytes()), image.header.template_dtype, 1)
    for name, value in fields.items():
        header[name] = value
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.nii", nifti()[:-1], "cut short"),
        ("a.nii", b"", "no NIfTI"),
        ("a.nii", nifti(magic=b"ni1"), "no NIfTI file with its data"),
        ("a.nii", nifti(datatype=128), "RGB24"),
        ("a.nii", nifti(dim=[3, 2000, 2000, 2000, 1, 1, 1, 1]), "2,000,000,000"),
        ("a.nii", nifti(srow_x=np.nan), "not finite"),
        ("a.nii.gz", gzip.compress(nifti(dim=[3, 1000, 1000, 1000, 1, 1, 1, 1])), "cut short"),
        ("a.nii.gz", gzip.compress(nifti() + bytes(999))[:-4], "damaged or cut short"),
        ("a.nii.gz", gzip.compress(nifti() + bytes(999))[:-8] + bytes(8), "damaged"),
        ("a.nrrd", b"P5 2 2", "no NRRD"),
        ("a.nrrd", nrrd(ARRAY) + LITTLE + b"12", "does not match its header"),
        ("a.nrrd", nrrd(ARRAY, "encoding: raw\n") + LITTLE, "endian"),
        ("a.nrrd", nrrd(ARRAY, "encoding: hex\n"), "raw, gzip"),
        ("a.nrrd", nrrd(ARRAY, "sizes: 1\n"), "line 7"),
        ("a.nrrd", nrrd(ARRAY, type_name="block"), "'block'"),
        ("a.nrrd", nrrd(ARRAY, "encoding: text\n", "uchar") + TEXT, "number 1 of its data"),
        ("a.nrrd", nrrd(ARRAY, "encoding: text\n") + TEXT + b" 1", "more than the 24"),
        ("a.nrrd", nrrd(ARRAY, "space directions: (1,0,0) oops\n"), "directions"),
        (
            "a.nrrd",
            nrrd(ARRAY, "space: RAS\nspace directions: (0,5,0,0) none none\n"),
            "directions",
        ),
        (
            "a.nhdr",
            nrrd(ARRAY, "encoding: raw\nendian: big\ndata file: gone\n"),
            "gone: No such file",
        ),
        (
            "a.nhdr",
            nrrd(ARRAY, "encoding: raw\nendian: big\ndata file: LIST\na\nb\n"),
            "several files",
        ),
    ],
    ids=range(21),
)
def test_a_bad_file_is_refused_with_its_cause(ctl, name, data, words):
    Path(name).write_bytes(data)
    assert words in ctl("run", "fft", name, status=None).stderr


def test_public_volumes(convert, request):
    folder = request.config.option.data
    if not folder.is_dir():
        pytest.skip("--data does not name a folder of public files")
    for path in [*folder.glob("nifti/*"), *folder.glob("nrrd/*.nii.gz")]:
        before, after = nibabel.load(path), convert(path, "out.nii")
        assert np.array_equal(after.get_fdata(), before.get_fdata()) and np.array_equal(
            after.affine, before.affine
        )
    ball = np.fromfile(folder / "nrrd/BallBinary30x30x30.raw", "<i2").reshape(
        (30, 30, 30), order="F"
    )
    for path in [*folder.glob("nrrd/*.nrrd"), *folder.glob("nrrd/*.nhdr")]:
        assert np.array_equal(convert(path, "out.npy"), ball)

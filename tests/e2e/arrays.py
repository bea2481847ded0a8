"""Array jobs over the socket, and random arrays for them."""

import numpy as np

INTEGERS = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float16", "float32", "float64", "complex64", "complex128"]


class Failure(Exception):
    pass


def describe(*inputs):
    """The parameters and the bytes of a submit. An input that is no ndarray goes as it is."""
    listed, payload = [], b""
    for given in inputs:
        if isinstance(given, np.ndarray):
            order = "F" if np.isfortran(given) else "C"
            listed.append({"dtype": given.dtype.name, "shape": given.shape, "order": order})
            payload += given.tobytes(order)
        else:
            listed.append(given)
    return {"inputs": listed, "size": len(payload)}, payload


def submit(connection, kind, *inputs, **params):
    described, payload = describe(*inputs)
    return connection.call("submit", payload, kind=kind, **described, **params)["id"]


def fetch(connection, job):
    status = connection.call("wait", id=job)
    if status["state"] != "done":
        raise Failure(status["reason"])
    header = connection.call("result", id=job)
    data = connection.stream.read(header["size"])
    return np.frombuffer(data, header["dtype"]).reshape(header["shape"])


def compute(connection, kind, *inputs, **params):
    job = submit(connection, kind, *inputs, durable=False, **params)
    try:
        return fetch(connection, job)
    finally:
        connection.call("rm", id=job)


def noise(random, shape, dtype, largest=100):
    dtype = np.dtype(dtype)
    if dtype.kind in "biu":
        low = -largest if dtype.kind == "i" else 0
        return random.integers(
            low, 1 if dtype.kind == "b" else largest, shape, endpoint=True
        ).astype(dtype)
    values = random.standard_normal(shape)
    if dtype.kind == "c":
        values = values + 1j * random.standard_normal(shape)
    return values.astype(dtype)


def in_any_order(random, array):
    return np.asfortranarray(array) if random.integers(2) else array


def is_single(array):
    return array.dtype.name in ("float32", "complex64")


def finer(array, result):
    """`array` in a precision above that of `result`, for the oracle."""
    if is_single(result):
        return array.astype(np.result_type(array, np.float64))
    return array.astype(np.clongdouble if array.dtype.kind == "c" else np.longdouble)


def relative_error(result, expected):
    assert result.shape == expected.shape
    difference, size = np.sum(np.abs(result - expected) ** 2), np.sum(np.abs(expected) ** 2)
    return float(np.sqrt(difference / size if size else difference))

"""What the tests of map share."""

import numpy as np

import arrays

OPTIONS = {"shape", "steps", "edge", "dtype", "durable"}


def job_of(text, **given):
    """The arguments of a submit, from options and named inputs."""
    inputs = {name: value for name, value in given.items() if name not in OPTIONS}
    options = {name: value for name, value in given.items() if name in OPTIONS}
    return ("map", *inputs.values()), {"expression": text, "names": list(inputs), **options}


def submit(daemon, text, **given):
    words, params = job_of(text, **given)
    with daemon.connect() as connection:
        return arrays.submit(connection, *words, **params)


def assert_same(result, expected):
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(result, expected)

"""A job through the socket, from memory to memory."""

from typing import Any

import numpy as np

from rig import Connection


def round_trip(
    connection: Connection, params: dict[str, Any], arrays: list[Any], durable: bool = False
) -> Any:
    """Returns the result's bytes, in a new array."""
    if arrays:
        inputs = [
            {"dtype": x.dtype.name, "shape": x.shape, "order": "F" if np.isfortran(x) else "C"}
            for x in arrays
        ]
        params = params | {"inputs": inputs, "size": sum(x.nbytes for x in arrays)}
    payload = [x.ravel("A").view(np.uint8).data for x in arrays]
    job = connection.call("submit", *payload, durable=durable, **params)
    connection.call("wait", **job)
    result = np.empty(connection.call("result", **job)["size"], np.uint8)
    connection.stream.readinto(result.data)
    connection.call("rm", **job)
    return result

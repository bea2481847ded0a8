"""A peer's script from file to file: peer.py SciPy|CuPy EXPRESSION OUTPUT INPUT...

In the expression the inputs are a and b. Only the modules that it names are imported.
"""

import importlib
import sys
from pathlib import Path

from formats import load, save

MODULES = {
    "SciPy": {
        "np": "numpy",
        "fft": "scipy.fft",
        "signal": "scipy.signal",
        "measure": "skimage.measure",
    },
    "CuPy": {"np": "cupy", "fft": "cupy.fft", "signal": "cupyx.scipy.signal"},
}


def main(library: str, expression: str, output: str, *inputs: str) -> None:
    code = compile(expression, "expression", "eval")
    names = {
        name: importlib.import_module(module)
        for name, module in MODULES[library].items()
        if name in ("np", *code.co_names)
    }
    arrays = [names["np"].asarray(load(Path(path))) for path in inputs]
    result = eval(code, names | dict(zip("ab", arrays, strict=False)))
    save(Path(output), result.get() if library == "CuPy" else result)


if __name__ == "__main__":
    main(*sys.argv[1:])

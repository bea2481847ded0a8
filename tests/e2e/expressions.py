"""Random expressions, each with the value that NumPy gives it."""

from dataclasses import dataclass

import numpy as np

from arrays import FLOATS, INTEGERS, in_any_order, noise

PADDINGS = {"zero": "constant", "wrap": "wrap", "clamp": "edge"}
EXACT = ["{} + {}", "{} - {}", "{} * {}", "-{}", "abs({})", "{} ** 2", "square({})", "conj({})"]
ORDERED = [
    "minimum({}, {})",
    "maximum({}, {})",
    "sign({})",
    "clip({}, -5, 20)",
    "floor({})",
    "round({})",
    "{} / (abs({}) + 1)",
    "{} // (abs({}) + 1)",
    "{} % (-1 - abs({}))",
    "sqrt(abs({}))",
]
BITWISE = ["{} & {}", "{} | {}", "{} ^ {}", "~{}", "{} << ({} & 7)", "{} >> ({} & 127)"]
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]


def shifted(array, offsets, edge):
    reach = max(map(abs, offsets))
    padded = np.pad(array, reach, PADDINGS[edge])
    return padded[
        tuple(slice(reach + o, reach + o + n) for o, n in zip(offsets, array.shape, strict=True))
    ]


def as_computed(array):
    if array.dtype.kind in "biu":
        return array.astype("int64")
    return array.astype("float32") if array.dtype == "float16" else array


@dataclass
class Term:
    text: str
    value: np.ndarray

    def is_whole(self):
        return self.value.dtype.kind == "i"


class Maker:
    """It uses only operations that IEEE rounds exactly, so the results must be equal."""

    def __init__(self, random):
        self.random = random
        self.shape = tuple(random.choice([1, 2, 5, 16, 33, 48], random.integers(1, 4)).tolist())
        self.edge = self.pick(list(PADDINGS))
        self.inputs = {name: self.make_input() for name in "abc"}

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def make_input(self):
        shape = [n if self.random.random() < 0.85 else 1 for n in self.shape]
        shape = shape[self.pick([0, 0, 0, -1]) :]
        return in_any_order(
            self.random, noise(self.random, shape, self.pick(INTEGERS[1:] + FLOATS[:3]))
        )

    def leaf(self):
        if self.random.random() < 0.15:
            axis = self.random.integers(len(self.shape))
            return Term("ijk"[axis], np.indices(self.shape)[axis])
        name = self.pick("abc")
        value = np.broadcast_to(as_computed(self.inputs[name]), self.shape)
        if self.random.random() < 0.5:
            return Term(name, value)
        own = [self.pick([0, 0, 1, -1, 2, -3, 11, -40]) for _ in self.inputs[name].shape]
        return Term(f"{name}{own}", shifted(value, [0] * (value.ndim - len(own)) + own, self.edge))

    def with_constant(self, term):
        constant = self.pick([2, -7, 1000, 0.5, -2.25, 0.1])
        return self.apply(f"{{}} {self.pick('+-*')} {constant}", term)

    def apply(self, form, *terms):
        terms = terms[: form.count("{}")]
        text = form.format(*(f"({term.text})" for term in terms))
        if form.startswith("floor") and terms[0].is_whole():
            return Term(text, terms[0].value)  # as from NumPy 2.1 on
        names = (
            vars(np)
            | {"abs": np.abs}
            | dict(zip("wxyz", (term.value for term in terms), strict=False))
        )
        return Term(text, eval(form.format(*"wxyz"), names))

    def term(self, depth):
        if depth == 0:
            return self.leaf()
        a, b = self.term(depth - 1), self.term(self.random.integers(depth))
        chance = self.random.random()
        if chance < 0.15:
            term = self.with_constant(a)
        elif chance < 0.3:
            form = f"where({{}} {self.pick(COMPARISONS)} {{}}, {{}}, {{}})"
            term = self.apply(form, a, self.leaf(), b, self.leaf())
        else:
            bitwise = BITWISE * 2 if a.is_whole() and b.is_whole() else []
            term = self.apply(self.pick(EXACT + ORDERED + bitwise), a, b)
        return term if np.all(np.abs(term.value) < 2**30) else a  # so nothing overflows

"""The table of jobs.py, with the rows that are furthest behind at its top."""

import math
from dataclasses import dataclass

WARM = ["`run -o`", "`submit`, `wait`, `result`", "Socket"]
RUN, QUEUE, SOCKET = WARM


@dataclass
class Timing:
    name: str
    warm: dict[str, float]
    cold: float
    peers: dict[str, float]
    ceiling: float

    def over_peer(self, path: str = RUN) -> float:
        """0 if there is none."""
        return self.warm[path] / min(self.peers.values(), default=math.inf)

    def over_ceiling(self) -> float:
        return self.warm[RUN] / self.ceiling

    def __str__(self) -> str:
        peers = sorted(self.peers.items(), key=lambda peer: peer[1])
        return table_line(
            self.name,
            f"{self.over_peer():.2g}" if peers else "",
            f"{self.over_ceiling():,.1f}",
            *(seconds(self.warm[path]) for path in WARM),
            seconds(self.cold),
            ", ".join(f"{name} {seconds(time)}" for name, time in peers),
            seconds(self.ceiling),
        )


def seconds(time: float) -> str:
    return f"{time:.4f}" if time < 0.1 else f"{time:#.3g}"


def table_line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def heading() -> str:
    ratios = ["`run` / best peer", "`run` / ceiling"]
    names = table_line("Job", *ratios, *WARM, "Cold `run -o`", "Peers", "Ceiling")
    return f"{names}\n|---|{'--:|' * 6}---|--:|"


def print_ranking(device: str, timings: list[Timing]) -> None:
    ranked = sorted(timings, key=lambda one: (one.over_peer(), one.over_ceiling()), reverse=True)
    print(f"On {device}, in seconds.\n", heading(), *ranked, sep="\n")
    losses = [
        f"- {one.name}: {path} takes {one.over_peer(path):.2f} times as long"
        for one in ranked
        for path in WARM
        if one.over_peer(path) > 1
    ]
    print("\nWarm, these lose to a peer:\n" if losses else "\nNo warm row loses to a peer.")
    print(*losses, sep="\n", end="\n" if losses else "")

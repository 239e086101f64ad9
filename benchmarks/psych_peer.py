"""R's psych as the bootstrap's peer, on one core and timed from inside R."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emotionspace.stats.arrays import Floats

SCRIPT = """
suppressMessages({{library(psych); library(GPArotation)}})
options(mc.cores = 1); set.seed(0)
x <- as.matrix(read.table("means.txt"))
time <- system.time(fit <- suppressWarnings({call}))
write(c(time[["elapsed"]], time[["user.self"]] + time[["sys.self"]]), "seconds.txt")
write(c({values}), "values.txt", ncolumns = 1)
"""


@dataclass(frozen=True)
class Seconds:
    wall: float
    cpu: float

    def __add__(self, other: "Seconds") -> "Seconds":
        return Seconds(self.wall + other.wall, self.cpu + other.cpu)


def bootstrap(means: Floats, factors: int, method: str, rotation: str, draws: int) -> tuple[Seconds, Floats]:
    """The time, and the lower and upper limits of the loadings."""
    call = f'fa(x, {factors}, fm = "{method}", rotate = "{rotation}", n.iter = {draws})'
    seconds, limits = _run(means, call, "unlist(fit$cis$ci)")
    return seconds, limits.reshape(2, factors, -1).mT


def parallel_analysis(means: Floats, draws: int) -> Seconds:
    """Asked for as little as it can be: components only, against one kind of random table, with no plot."""
    return _run(means, f'fa.parallel(x, fa = "pc", n.iter = {draws}, sim = FALSE, plot = FALSE)', "fit$ncomp")[0]


def _run(means: Floats, call: str, values: str) -> tuple[Seconds, Floats]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "means.txt", means)
        (folder / "peer.R").write_text(SCRIPT.format(call=call, values=values))
        subprocess.run(["Rscript", "peer.R"], cwd=folder, check=True, capture_output=True)
        return Seconds(*np.loadtxt(folder / "seconds.txt")), np.loadtxt(folder / "values.txt")

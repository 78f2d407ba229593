"""Time each method beside its peers at equal accuracy, in one run, on one thread.

    python benchmarks/numerics.py [--rscript PATH] [--only WORD] [--size small|large|hard]

Small is the 2,436 complete rows of the 25 bfi items, with 5 factors. Large is 5,000 simulated rows
of 200 variables, with 10. Hard is the first 150 rows of small, with 8 factors, which is too many.
Times are CPU time from the raw rows (rotations: from the loadings), the best of several runs.

A peer gets the fewest starts with which it reaches our optimum under three seeds, and then the
loosest tolerance at which it agrees with us to 1e-6. "gap" is the largest difference that is left.
A peer that never reaches our optimum is timed with one start, and its gap shows that.

A user cannot know in advance that so few starts will do. So the last columns give the starts with
which the peer reaches our optima on the first 20 problems of numerics_optima.py, and the ratio
when it always takes that many. A problem on which even 64 starts miss is named, and left out.

The peers are statsmodels, scikit-learn, factor_analyzer, and R with psych, GPArotation and lavaan.
One that is not installed is shown as such.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import fa_teach as fa

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "numerics"))
import planted_problems as planted

SIZES = ("small", "large", "hard")
STARTS = (1, 2, 4, 8, 16, 32, 64)
SEEDS = (0, 1, 2)
TOLERANCES = tuple(10.0**-k for k in range(2, 14))
SEARCH_TOL = 1e-12  # tight enough to tell one optimum from another
SAME_OPTIMUM, ACCURATE = 5e-3, 1e-6  # gaps
RUNS, SECONDS = 7, 1.0  # a job is timed so many times, or for so long
HARD_SEEDS = range(5000, 5020)
HARD_JOBS = ("ml", "varimax", "quartimax", "equamax", "oblimin", "geomin")

# R reads a job on each line, and answers with its time and its result.
R_SERVER = """
suppressMessages({library(psych); library(GPArotation)}); options(mc.cores = 1, warn = -1)
X <- as.matrix(read.csv("X.csv")); A <- unname(as.matrix(read.csv("A.csv"))); m <- ncol(A)
best_varimax <- function(starts, tol) {
  best <- stats::varimax(A, eps = tol)$loadings
  V <- function(L) { S <- unclass(L)^2 / rowSums(A^2); sum(S^2) - sum(colSums(S)^2) / nrow(S) }
  for (i in seq_len(starts - 1)) {
    other <- stats::varimax(A %*% Random.Start(m), eps = tol)$loadings
    if (V(other) > V(best)) best <- other
  }
  best
}
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  eval(parse(text = line))
  run <- function() { set.seed(seed); job() }
  invisible(capture.output(spent <- system.time(answer <- try(run()), gcFirst = FALSE)))
  repeats <- if (spent[["user.self"]] < 0.01) 30 else 1  # R's clock counts milliseconds
  times <- c()
  while (timed && length(times) < RUNS && sum(times) * repeats < SECONDS) {
    invisible(capture.output(spent <- system.time(for (i in 1:repeats) run())))
    times <- c(times, (spent[["user.self"]] + spent[["sys.self"]]) / repeats)
  }
  cat(format(c(min(times, Inf), as.numeric(t(unclass(answer)))), digits = 15), "\\n")
  flush(stdout())
}
""".replace("RUNS", str(RUNS)).replace("SECONDS", str(SECONDS))

R = subprocess.Popen | None  # None if R is not installed


class Effort(NamedTuple):
    """What a peer is allowed."""

    starts: int = 1
    tol: float = TOLERANCES[-1]
    seed: int = 0


class Peer(NamedTuple):
    """A Python function of an Effort, or an expression in R that may use `starts` and `tol`."""

    job: Callable[[Effort], Any] | str
    has_tol: bool = False
    has_starts: bool = False


@dataclass
class Job:
    """Our way to an answer, and the peers'."""

    name: str
    ours: Callable[[], Any]
    peers: dict[str, Peer] = field(default_factory=dict)
    slow_peers: dict[str, Peer] = field(default_factory=dict)  # too slow for the large input


def in_r(code: str) -> Peer:
    return Peer(code, has_tol="tol" in code, has_starts="starts" in code)


def jobs(X: pd.DataFrame, A: np.ndarray) -> list[Job]:
    rows, m = X.to_numpy(), A.shape[1]

    def extraction(method: str, *peers: dict[str, Any]) -> Job:
        return Job(method, lambda: fa.fit(X, m, method).communalities, *peers)

    def rotation(name: str, r_name: str, r_code: str, in_statsmodels: str = "") -> Job:
        def statsmodels(effort: Effort) -> np.ndarray:
            from statsmodels.multivariate.factor_rotation import rotate_factors

            h, rng = np.linalg.norm(A, axis=1, keepdims=True), np.random.default_rng(effort.seed)
            others = np.linalg.qr(rng.standard_normal((effort.starts - 1, m, m)))[0]
            ends = [
                rotate_factors(A / h @ T, in_statsmodels, tol=max(effort.tol, 1e-7))[0]
                for T in [np.eye(m), *others]
            ]
            return h * min(ends, key=lambda L: planted.complexity(name, L))

        peers = {f"R {r_name}": in_r(r_code)}
        if in_statsmodels:
            peers["statsmodels"] = Peer(statsmodels, has_tol=True, has_starts=True)
        return Job(name, lambda: getattr(fa, name)(A)[0], peers)

    def gpa(function: str, options: str = "") -> str:
        """Its one start is the loadings as they are, and any more are random."""
        effort = "eps=max(tol, 1e-8), randomStarts=if (starts > 1) starts else 0"
        return f"{function}(A, normalize=TRUE, {effort}{options})$loadings"

    def psych(fm: str, options: str = ", min.err=tol, max.iter=1000") -> dict[str, Peer]:
        code = f"fa(X, m, fm='{fm}', rotate='none', scores='none'{options})$communality"
        return {"R psych": in_r(code)}

    def scikit_components(_: Effort) -> np.ndarray:
        from sklearn.decomposition import PCA

        pca = PCA(m).fit(rows / rows.std(axis=0, ddof=1))
        return pca.explained_variance_ @ pca.components_**2

    def scikit_ml(effort: Effort) -> np.ndarray:
        from sklearn.decomposition import FactorAnalysis

        analysis = FactorAnalysis(m, tol=effort.tol, max_iter=50)
        return (analysis.fit(rows / rows.std(axis=0)).components_ ** 2).sum(axis=0)

    def statsmodels_axis(effort: Effort) -> np.ndarray:
        from statsmodels.multivariate.factor import Factor

        return Factor(rows, m).fit(maxiter=1000, tol=effort.tol).communality

    def analyzer() -> Any:
        from factor_analyzer import factor_analyzer

        # Version 0.5.1 passes this check an argument that scikit-learn no longer takes.
        factor_analyzer.check_array = lambda X, **_: np.array(X, dtype=float)
        return factor_analyzer

    def analyzer_uls(_: Effort) -> np.ndarray:
        return analyzer().FactorAnalyzer(m, rotation=None).fit(rows).get_communalities()

    def scores() -> np.ndarray:
        return fa.standardize(X).to_numpy() @ fa.regression_weights(fa.correlate(X), A)

    likert = X if X.nunique().max() < 10 else pd.DataFrame(np.digitize(X, [-1, -0.3, 0.3, 1]))
    r_likert = "X" if likert is X else "apply(X, 2, findInterval, c(-1, -0.3, 0.3, 1))"
    r_gls = "lavaan::efa(as.data.frame(X), m, estimator='GLS', rotation='none', se='none')[[1]]"
    r_control = "control=list(nstart=starts, opt=list(factr=tol/2e-16, maxit=1000))"
    r_ml = f"rowSums(factanal(covmat=cor(X), factors=m, rotation='none', {r_control})$loadings^2)"
    r_varimax_fit = "fa(X, m, fm='pa', rotate='varimax', scores='none')$loadings"
    r_parallel = "fa.parallel(X, fa='pc', n.iter=100, plot=FALSE)$ncomp"
    return [
        extraction("principal_component", {"scikit-learn": Peer(scikit_components)}),
        extraction("principal_axis",
                   {"statsmodels": Peer(statsmodels_axis, has_tol=True)}, psych("pa")),
        extraction("uls", {"factor_analyzer": Peer(analyzer_uls)}, psych("uls", "")),
        extraction("gls", {},
                   {"R lavaan": in_r(f"rowSums(lavaan::lavInspect({r_gls}, 'std')$lambda^2)")}),
        extraction("ml", {"R factanal": in_r(r_ml), "scikit-learn": Peer(scikit_ml, has_tol=True)}),
        extraction("alpha", {}, psych("alpha")),
        extraction("image"),
        rotation("varimax", "varimax", "best_varimax(starts, tol)", "varimax"),
        rotation("quartimax", "GPArotation", gpa("quartimax"), "quartimax"),
        rotation("equamax", "GPArotation", gpa("cfT", ", kappa=m/2/nrow(A)")),
        rotation("oblimin", "GPArotation", gpa("oblimin"), "quartimin"),
        rotation("geomin", "GPArotation", gpa("geominQ")),
        Job("promax", lambda: fa.promax(A, variant="r").pattern,
            {"R promax": in_r("stats::promax(A)$loadings")}),
        Job("fit with varimax", lambda: fa.fit(X, m, rotation="varimax").loadings, {},
            {"R psych": in_r(r_varimax_fit)}),
        Job("scores", scores, {"R psych": in_r("factor.scores(X, A, method='Thurstone')$scores")}),
        Job("kmo", lambda: fa.kmo(X).overall,
            {"R psych": in_r("KMO(X)$MSA"),
             "factor_analyzer": Peer(lambda _: analyzer().calculate_kmo(rows)[1])}),
        Job("bartlett_test", lambda: fa.bartlett_test(X).statistic,
            {"R psych": in_r("cortest.bartlett(cor(X), nrow(X))$chisq")}),
        Job("map_test", lambda: fa.map_test(X).values[1 : m + 1], {},
            {"R psych": in_r("VSS(X, m, rotate='none', fm='pc', plot=FALSE)$map")}),
        Job("cronbach_alpha", lambda: fa.cronbach_alpha(X), {},
            {"R psych": in_r("psych::alpha(X)$total$raw_alpha")}),
        Job("parallel_analysis", lambda: fa.parallel_analysis(X).n_factors, {},
            {"R psych": in_r(r_parallel)}),
        Job("polychoric", lambda: fa.polychoric(likert), {},
            {"R psych": in_r(f"polychoric({r_likert}, correct=0, progress=FALSE)$rho")}),
        Job("bootstrap, 50 draws", lambda: fa.bootstrap(X, m, 50, rotation="varimax").loadings, {},
            {"R psych": in_r("fa(X, m, fm='pa', rotate='varimax', n.iter=50)$loadings")}),
    ]  # fmt: skip


def time_python(job: Callable[[], Any], timed: bool = True) -> tuple[float, np.ndarray]:
    answer, times = job(), []  # the first call pays for imports
    repeats = 30 if timed and _seconds(job, 1) < 0.01 else 1  # as in R
    while timed and len(times) < RUNS and sum(times) * repeats < SECONDS:
        times.append(_seconds(job, repeats))
    return min(times, default=np.inf), np.asarray(answer, dtype=float)


def _seconds(job: Callable[[], Any], repeats: int) -> float:
    return timeit.timeit(job, number=repeats, timer=time.process_time) / repeats


def start_r(rscript: str, folder: Path) -> R:
    if not shutil.which(rscript):
        return None
    (folder / "server.R").write_text(R_SERVER, encoding="utf-8")
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([rscript, "server.R"], cwd=folder, env=env, text=True, **pipes)


def run_peer(peer: Peer, effort: Effort, r: R, timed: bool = False) -> tuple[float, np.ndarray]:
    if not isinstance(peer.job, str):
        return time_python(lambda: peer.job(effort), timed)
    if r is None or r.poll() is not None:
        raise ImportError("R, with psych and GPArotation")
    settings = "; ".join(f"{name} <- {value}" for name, value in effort._asdict().items())
    print(
        f"{settings}; timed <- {int(timed)}; job <- function() {peer.job}", file=r.stdin, flush=True
    )
    words = r.stdout.readline().split()
    if len(words) < 2 or words[1] == "NA":
        raise ImportError(peer.job)
    return float(words[0]), np.array(words[1:], dtype=float)


def starts_needed(
    peer: Peer, ours: np.ndarray, r: R, seeds: Sequence[int], least: int = 1
) -> int | None:
    """The fewest of STARTS that reach our optimum under every seed, or None if none does."""
    for starts in STARTS:
        if starts == least == STARTS[-1]:  # there are no more to try
            return starts
        ends = (run_peer(peer, Effort(starts, SEARCH_TOL, seed), r)[1] for seed in seeds)
        if starts >= least and all(gap(ours, end) < SAME_OPTIMUM for end in ends):
            return starts
    return None


def effort_needed(peer: Peer, ours: np.ndarray, r: R) -> Effort:
    """The fewest starts that reach our optimum, and the loosest tolerance that is as accurate."""

    def gap_with(effort: Effort) -> float:
        return gap(ours, run_peer(peer, effort, r)[1])

    starts = (starts_needed(peer, ours, r, SEEDS) or 1) if peer.has_starts else 1
    if not peer.has_tol:
        return Effort(starts)
    wanted = max(ACCURATE, 2 * gap_with(Effort(starts)))  # some peers cannot be so accurate
    return Effort(starts, next(tol for tol in TOLERANCES if gap_with(Effort(starts, tol)) < wanted))


def gap(ours: np.ndarray, theirs: np.ndarray) -> float:
    theirs = theirs.reshape(ours.shape)
    return float(np.max(abs((fa.align(theirs, ours) if ours.ndim == 2 else theirs) - ours)))


def sample(size: str) -> tuple[pd.DataFrame, int]:
    if size == "small":
        return fa.datasets.load("bfi").dropna(), 5
    if size == "hard":
        return fa.datasets.load("bfi").dropna().head(150), 8
    A = np.tile(np.eye(10), (20, 1)) * np.random.default_rng(0).uniform(0.5, 0.8, (200, 1))
    return fa.simulate(A, 5000), 10


@contextmanager
def session(X: pd.DataFrame, m: int, rscript: str) -> Iterator[tuple[list[Job], R]]:
    """The jobs for one problem, and an R that has read it."""
    A = fa.fit(X, m).loadings
    with tempfile.TemporaryDirectory() as folder:
        X.to_csv(Path(folder, "X.csv"), index=False, encoding="utf-8")
        A.to_csv(Path(folder, "A.csv"), index=False, encoding="utf-8")
        r = start_r(rscript, Path(folder))
        yield jobs(X, A.to_numpy()), r
        if r:
            r.communicate()


def safe_starts(only: str, rscript: str) -> Counter:
    """For each job and peer, the most starts that any of the hard problems needs."""
    needed = Counter()
    for number in HARD_SEEDS:
        X, m = planted.hard_problem(number, largest=30)
        with session(X, m, rscript) as (all_jobs, r):
            for job in all_jobs:
                peers = {name: peer for name, peer in job.peers.items() if peer.has_starts}
                if only not in job.name or not peers or (m == 1 and job.name != "ml"):
                    continue
                ours = np.asarray(job.ours())
                for name, peer in peers.items():
                    with suppress(ImportError):
                        starts = starts_needed(peer, ours, r, [number], needed[job.name, name])
                        needed[job.name, name] = starts or needed[job.name, name]
                        if starts is None:
                            print(f"{name} never reaches our {job.name} on hard problem {number}")
    return needed


def run(size: str, only: str, rscript: str, safe: Counter) -> None:
    X, m = sample(size)
    print(f"\n{size}: {len(X):,} x {X.shape[1]}, {m} factors")
    heading = f"{'peer':18}{'starts':>7}{'tol':>7}{'ms':>9}{'ratio':>8}{'gap':>7}"
    print(f"{'job':21}{'ours, ms':>9}  {heading}{'safe starts':>13}{'ratio':>8}")
    with session(X, m, rscript) as (all_jobs, r):
        for job in all_jobs:
            if only not in job.name or (size == "hard" and job.name not in HARD_JOBS):
                continue
            seconds, ours = time_python(job.ours)
            print(f"{job.name:21}{1000 * seconds:9.1f}", flush=True)
            for name, peer in (job.peers | (job.slow_peers if size == "small" else {})).items():
                try:
                    figures = compare(peer, job, ours, r, safe[job.name, name])
                except ImportError:
                    figures = "not installed, or failed"
                print(f"{'':32}{name:18}{figures}", flush=True)


def compare(peer: Peer, job: Job, ours: np.ndarray, r: R, safe: int) -> str:
    effort = effort_needed(peer, ours, r)
    our_seconds = time_python(job.ours)[0]  # again, since the machine's speed drifts
    seconds, theirs = run_peer(peer, effort, r, timed=True)
    tol = f"{effort.tol:.0e}" if peer.has_tol else "fixed"
    figures = f"{effort.starts:7}{tol:>7}{1000 * seconds:9.1f}{seconds / our_seconds:8.2f}"
    figures += f"{gap(ours, theirs):7.0e}"
    if safe > effort.starts:
        seconds = run_peer(peer, effort._replace(starts=safe), r, timed=True)[0]
    if safe:
        figures += f"{max(safe, effort.starts):13}{seconds / our_seconds:8.2f}"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rscript", default=shutil.which("Rscript") or "Rscript")
    parser.add_argument("--only", default="", help="run the jobs with this in their name")
    parser.add_argument("--size", choices=SIZES)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        safe = safe_starts(args.only, args.rscript)
        for size in [args.size] if args.size else SIZES:
            run(size, args.only, args.rscript, safe)


if __name__ == "__main__":
    main()

"""A search that stops early ends where the full search does."""

from functools import partial

import numpy as np
import pytest
from planted_problems import (
    bundled_loadings,
    complexity,
    discrepancy,
    lowest_discrepancy,
    rival_problem,
    unit_rows,
)

import fa_teach as fa
from fa_teach.algebra.multistart import starts_needed
from fa_teach.extraction import restarts
from fa_teach.extraction.newton import newton
from fa_teach.rotation import GAMMA, criteria, oblique, search
from fa_teach.rotation.descent import descend
from fa_teach.rotation.proof import proved_best


def loadings_with_peaks(n):
    """Loadings with no structure. With more factors and rows of one length, they have rivals."""
    for seed in range(n):
        rng, m = np.random.default_rng(seed), 3 + seed % 3
        yield rng.normal(0, 0.4, (3 * m, m))
        A = rng.normal(size=(m + 6, m + 3))
        yield unit_rows(A, A)


@pytest.mark.parametrize("name", GAMMA)
def test_only_the_highest_peak_is_ever_proved_best(name):
    proved = lower_peaks = 0
    for seed, A in enumerate(loadings_with_peaks(40)):
        rng, m = np.random.default_rng(seed), A.shape[1]
        gamma, starts = GAMMA[name](*A.shape), np.linalg.qr(rng.normal(size=(12, m, m)))[0]
        ends, values, settled = descend(
            A, partial(criteria.orthomax, gamma=gamma), starts, False, 1e-8
        )
        for U, value in zip(ends[settled], values[settled], strict=True):
            lower = value > values.min() + 1e-9
            sure = proved_best(A @ U, gamma)
            assert not (sure and lower), seed
            proved += sure
            lower_peaks += lower
    assert proved > 50
    assert lower_peaks > 5


def test_varimax_of_a_real_questionnaire_needs_no_other_start(monkeypatch):
    model = fa.fit(fa.datasets.load("bfi").dropna(), 5)
    monkeypatch.delattr(search, "descend")
    assert model.rotate("varimax").rotation == "varimax"


@pytest.mark.slow
def test_oblimin_of_bundles_ends_where_the_full_search_does():
    for seed in range(30):
        A = bundled_loadings(seed)
        B = unit_rows(A, A)
        best = oblique.slant(B, search.best_axes(B, criteria.oblimin, oblique=True))[0]
        reached = unit_rows(fa.oblimin(A).pattern, A)
        assert complexity("oblimin", reached) <= complexity("oblimin", best) + 1e-9, seed


@pytest.mark.parametrize("seed", [830020, pytest.param(830165, marks=pytest.mark.slow)])
def test_oblimin_is_not_misled_by_tight_bundles_that_nearly_coincide(seed):
    A = bundled_loadings(seed)
    B = unit_rows(A, A)
    [U], _, _ = descend(B, criteria.oblimin, search.marker_axes(B)[None], True, 1e-8)
    from_markers = complexity("oblimin", oblique.slant(B, U)[0])
    assert complexity("oblimin", unit_rows(fa.oblimin(A).pattern, A)) < from_markers - 1e-3


def test_a_small_table_on_which_every_start_agrees_gets_no_second_batch(monkeypatch):
    X, batches = fa.datasets.load("holzinger1939"), []

    def counted(F, starts, *rest, **named):
        batches.append(len(starts))
        return newton(F, starts, *rest, **named)

    monkeypatch.setattr(restarts, "newton", counted)
    R, Sigma = X.corr().to_numpy(), fa.fit(X, 2, "ml").reproduced.to_numpy()
    assert batches == [1, restarts.PROBES + 9]
    assert discrepancy("ml", R, Sigma)[0] <= lowest_discrepancy("ml", R, 2, n_starts=10) + 1e-7


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_no_other_optimiser_does_better_among_rival_clusters(seed):
    X, m = rival_problem(seed)
    R, Sigma = np.corrcoef(X.T), fa.fit(X, m, "ml", quiet=True).reproduced.to_numpy()
    assert discrepancy("ml", R, Sigma)[0] <= lowest_discrepancy("ml", R, m, n_starts=10) + 1e-7


def test_the_starts_needed_are_the_fewest_that_meet_the_rule():
    for w in range(1, 30):
        n = starts_needed(np.arange(w), unseen=0.003)
        assert 0.003 * (n - 1) * (n - 2) <= w * (w + 1) < 0.003 * n * (n - 1)

"""Large tables are added up in blocks, which must change no result and bound the memory."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fa_teach as fa
from fa_teach.confirmatory import blocks, completed, products

KINDS = [("mlmv", 0), ("mlmv", 0.03), ("mlr", 0.03), ("ml", 0.03), ("wlsmv", 0), ("wlsmv", 0.03)]


def fitted(n, p, estimator, gaps):
    generator = np.random.default_rng(0)
    X = fa.simulate(0.7 * np.eye(2)[np.arange(p) % 2], n)
    X = X.round().clip(-1, 2) if estimator == "wlsmv" else np.exp(X / 3)
    X = X.mask(generator.random(X.shape) < gaps)
    model = "\n".join(f"f{j} =~ {' + '.join(X.columns[j::2])}" for j in range(2))
    return fa.cfa(X, model, estimator)


def results(n, p, estimator, gaps):
    fit = fitted(n, p, estimator, gaps)
    test, indices = fit.test, fit.modification_indices["fall_in_chi2"].sort_index()
    return np.hstack([test.chi2, test.scaling, test.tli, fit.estimates["se"].dropna(), indices])


@pytest.mark.parametrize(("estimator", "gaps"), KINDS)
@pytest.mark.parametrize(
    ("limit", "value", "rtol"), [("BLOCK", 200, 1e-8), ("SPARSE", 0, 1e-8), ("LONG", 0, 1e-4)]
)
def test_the_ways_of_large_tables_change_nothing(monkeypatch, estimator, gaps, limit, value, rtol):
    whole = results(400, 8, estimator, gaps)
    monkeypatch.setattr(blocks, limit, value)
    assert_allclose(results(400, 8, estimator, gaps), whole, rtol=rtol, atol=1e-10)


@pytest.mark.parametrize(("estimator", "gaps"), KINDS)
def test_single_precision_prints_the_same(monkeypatch, estimator, gaps):
    printed = []
    for limit in (0, np.inf):
        monkeypatch.setattr(blocks, "LONG", limit)
        fit = fitted(400, 8, estimator, gaps)
        tables = fit.estimates, fit.modification_indices
        printed.append([str(fit), *(t.to_string(float_format="{:z.3f}".format) for t in tables)])
    assert printed[0] == printed[1]


@pytest.mark.slow
@pytest.mark.parametrize(("estimator", "gaps"), [("mlmv", 0), ("mlmv", 0.03), ("wlsmv", 0)])
def test_single_precision_keeps_seven_digits_of_the_largest_model(monkeypatch, estimator, gaps):
    single = fitted(5_000, 100, estimator, gaps).test
    monkeypatch.setattr(blocks, "LONG", np.inf)
    double = fitted(5_000, 100, estimator, gaps).test
    assert single.chi2 != double.chi2  # or single precision was not used
    assert single.chi2 == pytest.approx(double.chi2, abs=0.001)  # its last printed digit
    for name in ("p_value", "scaling", "cfi", "tli", "rmsea", "rmsea_interval", "srmr"):
        assert_allclose(getattr(single, name), getattr(double, name), rtol=0, atol=1e-5)


@pytest.mark.parametrize("j", range(1, 7))
def test_changing_a_column_gives_the_fourth_moments_of_the_changed_rows(j):
    generator = np.random.default_rng(0)
    X, new = generator.normal(size=(30, 6)), generator.normal(size=10)
    packed = products.fourth_moments(X, np.zeros(6), np.float64)
    products.change_column(packed, products.with_one(X[:10]), j, new)
    X[:10, j - 1] = new
    Y, (i, k) = products.with_one(X), products.pairs(7)
    terms = Y[:, i] * Y[:, k]
    assert_allclose(products.unpacked(packed, 6), terms.T @ terms, atol=1e-10)


@pytest.mark.parametrize("gaps", [0.03, 0.3])
def test_changing_the_sums_for_gaps_equals_adding_up_afresh(monkeypatch, gaps):
    monkeypatch.setattr(completed, "FEW_GAPS", 1)
    changed = results(400, 8, "mlmv", gaps)
    monkeypatch.setattr(completed, "FEW_GAPS", 0)
    assert_allclose(changed, results(400, 8, "mlmv", gaps), rtol=1e-8, atol=1e-10)


def test_nearly_dependent_variables_keep_every_digit():
    S = np.eye(100)
    assert blocks.precision(100_000, S) is np.float32
    S[0, 1] = S[1, 0] = 0.999
    assert blocks.precision(100_000, S) is np.float64


@pytest.mark.parametrize(("estimator", "gaps"), [("mlmv", 0), ("mlr", 0.001), ("wlsmv", 0)])
def test_no_array_holds_every_row_of_products(monkeypatch, estimator, gaps):
    n, p = 10_000, 30
    monkeypatch.setattr(blocks, "BLOCK", 100_000)
    tracemalloc.start()
    results(n, p, estimator, gaps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * p * (p + 3) / 2


def test_measurements_cannot_be_imputed():
    X = fa.simulate(np.full((3, 1), 0.7), 100)
    X.iloc[0, 0] = np.nan
    with pytest.raises(fa.InputError, match="Only the gaps in ratings can be imputed"):
        fa.cfa(X, "f =~ x1 + x2 + x3", missing="impute")

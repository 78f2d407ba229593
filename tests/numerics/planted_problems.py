"""Random factor problems, and slow, plain optimisers that share no code with fa_teach."""

import numpy as np
from scipy import linalg, optimize

import fa_teach as fa


def hard_problem(seed, largest=16):
    """Rows from a random model, often few, and a number of factors that is often wrong."""
    rng = np.random.default_rng(seed)
    p = int(rng.integers(6, largest + 1))
    k = int(rng.integers(1, min(7, p // 3) + 1))
    A = rng.normal(0, rng.choice([0, 0.1, 0.2]), (p, k))
    low, high = rng.choice([(0.3, 0.9), (0.6, 0.95), (0.3, 0.6)])
    A[np.arange(p), rng.integers(k, size=p)] += rng.uniform(low, high, p)
    Phi = fa.reduce(np.full((k, k), rng.choice([0, 0.3, 0.5])), np.ones(k))
    A *= np.sqrt(np.minimum(1, 0.97 / fa.communalities(A, Phi)))[:, None]
    X = fa.simulate(A, int(rng.choice([p + 15, 100, 300, 1000])), Phi, rng)
    return X, int(np.clip(k + rng.choice([-2, -1, 0, 0, 1, 1, 2, 3]), 1, fa.max_factors(p)))


def rival_problem(seed):
    """Clusters of variables that compete for the factors, and so give close optima.

    Some clusters lie between two factors. Some pairs of variables share more than the factors.
    """
    rng = np.random.default_rng(seed)
    k = int(rng.integers(2, 7))
    directions = list(np.eye(k))
    for _ in range(rng.integers(0, 4)):
        first, second = rng.permutation(np.eye(k))[:2]
        angle = np.radians(rng.uniform(-45, 45))
        directions.append(np.cos(angle) * first + np.sin(angle) * second)
    sizes = rng.integers(3, 8, len(directions))
    A = np.repeat(directions, sizes, axis=0)
    A += rng.normal(0, rng.choice([0, 0.05, 0.15]), A.shape)
    Phi = fa.reduce(np.full((k, k), rng.choice([0, 0.3, 0.6])), np.ones(k))
    lengths = np.repeat(rng.uniform(0.45, 0.85, len(sizes)), sizes) + rng.uniform(-0.1, 0.1, len(A))
    A *= (lengths / np.sqrt(fa.communalities(A, Phi)))[:, None]
    R = fa.reduce(A @ Phi @ A.T, np.ones(len(A)))
    for pair in rng.permutation(len(A))[: 2 * rng.integers(0, 3)].reshape(-1, 2):
        R[pair, pair[::-1]] += rng.uniform(0.3, 0.95) * np.sqrt(np.prod(1 - lengths[pair] ** 2))
    rows = rng.standard_normal((rng.choice([100, 300, 3000]), len(R))) @ np.linalg.cholesky(R).T
    return rows, int(np.clip(k + rng.choice([-1, 0, 0, 0, 1]), 1, fa.max_factors(len(R))))


def bundled_loadings(seed):
    """Unrotated loadings with a bundle of variables on each factor. Half of the bundles split."""
    rng = np.random.default_rng(seed)
    m = int(rng.integers(2, 9))
    axes, widest, rows = np.eye(m), rng.choice([0.2, 0.35]), []
    for j in range(m):
        rows += [axes[j]] * rng.integers(3, 7)
        if rng.random() < 0.5:
            other = axes[(j + rng.integers(1, m)) % m]
            rows += [axes[j] + rng.uniform(-widest, widest) * other] * rng.integers(2, 7)
    P = rng.normal(rows, rng.choice([0.001, 0.01, 0.03])) * rng.uniform(0.3, 0.7, (len(rows), 1))
    Phi = fa.reduce(np.full((m, m), rng.choice([0, 0.3, 0.6, 0.8, 0.95])), np.ones(m))
    return fa.principal_loadings(P @ Phi @ P.T, m)


def discrepancy(method, R, Sigma):
    """The textbook discrepancy, and its gradient in the diagonal of Sigma."""
    E = Sigma - R
    W = np.eye(len(R)) if method == "uls" else np.linalg.inv(R if method == "gls" else Sigma)
    if method == "ml":
        value = np.trace(W @ R) - np.linalg.slogdet(W @ R)[1] - len(R)
    else:
        value = np.trace(W @ E @ W @ E) / 2
    return value, np.diag(W @ E @ W)


def lowest_discrepancy(method, R, m, n_starts):
    """The least that L-BFGS-B reaches from random starts."""
    p, rng = len(R), np.random.default_rng(1)

    def objective(d):
        w = np.ones(p) if method == "uls" else np.sqrt(d)
        values, V = np.linalg.eigh((R - np.diag(d)) / np.outer(w, w))
        A = w[:, None] * V[:, -m:] * np.sqrt(np.maximum(values[-m:], 0))
        return discrepancy(method, R, A @ A.T + np.diag(d))

    most = 1 / np.diag(np.linalg.inv(R))
    starts = most * rng.uniform(0.05, 1, (n_starts, p)) * (rng.random((n_starts, p)) > m / (2 * p))
    settings = {"jac": True, "method": "L-BFGS-B", "bounds": [(0.005, 1)] * p, "tol": 1e-11}
    return min(optimize.minimize(objective, d.clip(0.005), **settings).fun for d in starts)


def complexity(rotation, L):
    """The textbook criterion, signed so that lower is simpler."""
    S, (p, m) = L**2, L.shape
    if rotation == "oblimin":
        return np.triu(S.T @ S, 1).sum()
    if rotation == "geomin":
        return np.sum(np.prod(S + 0.01, axis=1) ** (1 / m))
    gamma = {"quartimax": 0, "varimax": 1, "equamax": m / 2}[rotation]
    return gamma / p * np.sum(S.sum(axis=0) ** 2) - np.sum(S**2)


def lowest_complexity(rotation, A, n_starts):
    """The least that BFGS reaches from random starts, with numerical derivatives."""
    m, rng = A.shape[1], np.random.default_rng(1)

    def objective(x):
        T = x.reshape(m, m)
        if rotation in ("oblimin", "geomin"):
            return complexity(rotation, A @ np.linalg.inv(T / np.linalg.norm(T, axis=0)).T)
        return complexity(rotation, A @ linalg.expm(np.triu(T, 1) - np.triu(T, 1).T))

    starts = np.linalg.qr(rng.standard_normal((n_starts, m, m)))[0]
    return min(optimize.minimize(objective, T.ravel(), method="BFGS").fun for T in starts)


def unit_rows(L, A):
    """L with each row divided by the length of that row of A."""
    return np.asarray(L) / np.linalg.norm(A, axis=1, keepdims=True)

"""Slow, obvious versions of the colour study's fast code, straight from the definitions, in float64."""

import numpy as np

import sksim


def random_signatures(n, seed=0, copies=0):
    """Images of 1 to 30 muted tuples. The last ``copies`` repeat the first ones."""
    rng = np.random.default_rng(seed)
    images = [
        np.column_stack([rng.uniform(0, (320, 240, 100), (k, 3)), rng.normal(0, 15, (k, 2))])
        for k in rng.integers(1, 31, n - copies)
    ]
    images += images[:copies]
    weights = np.concatenate([rng.dirichlet(np.ones(len(image))) for image in images])
    return sksim.Signatures(np.concatenate(images), weights, np.cumsum([0, *map(len, images)]))


def minmax(d, nearest, limit, **_):
    return np.ones_like(d) if limit == nearest else (limit - d) / (limit - nearest)


def idf(d, theta, sigma, n, images, **_):
    return ((theta**2 if np.isfinite(theta) else 0) - d**2) / sigma**2 + np.log(images / n)


def scores(signatures, circles, formula, sigma, theta, scale=1.0):
    """(N,) scores, with −inf where no circle matches."""
    total, retrieved = np.zeros(len(signatures)), np.zeros(len(signatures), bool)
    for circle in np.asarray(circles, float):
        to_tuples = np.sqrt((((signatures.points - circle) * scale) ** 2).sum(axis=1))
        d = np.minimum.reduceat(to_tuples, signatures.offsets[:-1])
        match = d <= theta
        if match.any():
            limit = theta if np.isfinite(theta) else to_tuples.max()
            figures = {"nearest": d.min(), "limit": limit, "n": match.sum(), "images": len(d)}
            total[match] += formula(d[match], theta=theta, sigma=sigma, **figures)
            retrieved |= match
    return np.where(retrieved, total / len(circles), -np.inf)


def measures(all_scores, target, top_k):
    """Score, MRR and recall at 1, 10 and 100, averaged over the positions that a tie allows."""
    if all_scores[target] == -np.inf:
        return np.zeros(5)
    better, tied = (all_scores > all_scores[target]).sum(), (all_scores == all_scores[target]).sum()
    rows = [
        [max(top_k - p, 0) / top_k, 1 / p if p <= max(top_k, 100) else 0, p <= 1, p <= 10, p <= 100]
        for p in range(better + 1, better + tied + 1)
    ]
    return np.mean(rows, axis=0)

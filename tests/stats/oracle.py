#!/usr/bin/python3
"""Holds common/stats against SciPy on seeded random samples. Prints TAP."""

import ctypes as c
import os
import sys

try:
    import numpy as np
    from scipy import stats
except ImportError:
    print("ok 1 - agrees with SciPy # SKIP SciPy is not installed")
    sys.exit()


class Interval(c.Structure):
    _fields_ = [("low", c.c_double), ("high", c.c_double)]


class Shift(c.Structure):
    _fields_ = [("estimate", c.c_double), ("interval", Interval), ("p", c.c_double)]


lib = c.CDLL(os.environ["BUILD"] + "/tests/stats.so")
array, count = np.ctypeslib.ndpointer(np.float64), c.c_size_t
lib.fb_estimate_shift.argtypes, lib.fb_estimate_shift.restype = [array, count, array, count], Shift
lib.fb_median_interval.argtypes, lib.fb_median_interval.restype = [array, count], Interval
lib.fb_rate_interval.argtypes, lib.fb_rate_interval.restype = [count] * 2, Interval
lib.fb_excess_p.argtypes, lib.fb_excess_p.restype = [count] * 4, c.c_double
lib.fb_holm.argtypes = [array, count]
random = np.random.default_rng(1)


def shifts_agree(sizes: range, method: str, decimals: int) -> bool:
    agree = True
    for _ in range(60):
        a, b = (np.sort(np.round(random.normal(shift, 1, random.choice(sizes)), decimals)) for shift in (0, 0.5))
        ours = lib.fb_estimate_shift(a, len(a), b, len(b))
        agree &= np.isclose(ours.p, stats.mannwhitneyu(a, b, method=method).pvalue, rtol=1e-6, atol=0)
        agree &= np.isclose(ours.estimate, np.median(np.subtract.outer(b, a)))
        # The interval is the set of shifts that the test does not reject.
        for edge, outward in ((ours.interval.low, -1e-9), (ours.interval.high, 1e-9)) if decimals > 9 else ():
            inside, outside = (stats.mannwhitneyu(a, b - edge - step, method=method).pvalue for step in (-outward, outward))
            agree &= outside <= 0.05 + 1e-9 < inside
    return agree


def rates_agree() -> bool:
    agree = True
    for failures, trials in ((1, 50), (10, 200), (199, 200), (7, 7), (0, 200), (3, 1000)):
        ours = lib.fb_rate_interval(failures, trials)
        theirs = stats.binomtest(failures, trials, alternative="two-sided" if failures else "less").proportion_ci()
        fisher = stats.fisher_exact([[failures, trials - failures], [2, 98]], alternative="greater")[1]
        agree &= np.allclose([ours.low, ours.high, lib.fb_excess_p(failures, trials, failures + 2, trials + 100)], [*theirs, fisher])
    return agree


def median_ranks_agree() -> bool:
    return all(lib.fb_median_interval(np.arange(1.0, n + 1), n).low == stats.binom.ppf(0.025 + 1e-12, n, 0.5) for n in range(6, 300))


def holm_is_right() -> bool:
    p = np.array([0.04, 0.01, 0.03, 0.005])
    lib.fb_holm(p, len(p))
    return np.allclose(p, [0.06, 0.03, 0.06, 0.02])


checks = {
    "exact Mann-Whitney, Hodges-Lehmann and its interval": shifts_agree(range(4, 16), "exact", 15),
    "large samples": shifts_agree(range(70, 150), "asymptotic", 15),
    "tied samples": shifts_agree(range(15, 30), "asymptotic", 1),
    "Clopper-Pearson and Fisher": rates_agree(),
    "the interval of a median": median_ranks_agree(),
    "Holm": holm_is_right(),
}
for number, (name, passed) in enumerate(checks.items(), 1):
    print(f"{'ok' if passed else 'not ok'} {number} - {name}")

import numpy as np
import pytest
from scipy import integrate, stats

from ratecheck.base.streams import stream
from ratecheck.problems.noise import draw_noise, pareto_characteristic
from ratecheck.problems.normals import normals


@pytest.mark.parametrize(
    ("kind", "law"),
    [("gaussian", stats.norm()), ("exponential", stats.expon(-1)), ("student", stats.t(3))],
)
def test_light_noise_follows_scipy(kind, law):
    assert stats.kstest(draw_noise(stream(0), 20_000, kind, 3), law.cdf).pvalue > 0.001


@pytest.mark.parametrize("alpha", [1.0, 1.2, 1.5, 2.0])
def test_stable_noise_has_its_characteristic_function(alpha):
    draws, u = draw_noise(stream(1), 200_000, "stable", alpha), np.array([0.2, 1, 2])
    measured = np.exp(1j * np.outer(u, draws)).mean(axis=1)
    np.testing.assert_allclose(measured, np.exp(-(u**alpha)), atol=0.006)


def test_pareto_noise_follows_scipy():
    law = stats.pareto(1.5)
    symmetric, skewed = (draw_noise(stream(2), 20_000, kind, 1.5) for kind in ("pareto", "skewed"))
    assert stats.kstest(np.abs(symmetric), law.cdf).pvalue > 0.001
    assert stats.kstest(skewed + law.mean(), law.cdf).pvalue > 0.001
    assert np.sign(symmetric).mean() == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize(("u", "alpha"), [(0.1, 1.2), (1.0, 1.5), (4.0, 1.8)])
def test_pareto_characteristic_function_matches_quadrature(u, alpha):
    expected = integrate.quad(stats.pareto(alpha).pdf, 1, np.inf, weight="cos", wvar=u)[0]
    assert 1 + pareto_characteristic(np.array(u), alpha) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("shape", [7, (300, 1000)])
def test_quick_normals_are_numpys_own_and_leave_the_generator_alike(shape):
    ours, theirs = stream(3), stream(3)
    np.testing.assert_array_equal(normals(ours, shape), theirs.standard_normal(shape))
    assert ours.random() == theirs.random()

"""Fits the polynomials in `src/cpu/shading/bsdf/albedo.rs` and its WGSL twin. It needs NumPy.

Each is a bicubic: row i, column j is the coefficient of xⁱ yʲ. The furnace tests in `bsdf/tests` check the results.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]

COSINES = np.linspace(0.07, 1, 24) ** 2
ALPHAS = np.linspace(0.1, 1, 12) ** 2
INDICES = [1.05, 1.15, 1.3, 1.45, 1.6, 1.9, 2.4]
STEPS = 4096
# A Fibonacci lattice in the unit square.
HEIGHTS = (np.arange(STEPS) + 0.5) / STEPS
TURNS = np.arange(STEPS) * 0.6180339887 % 1 * 2 * np.pi
EYES = COSINES[:, None]
# Grazing angles cover little of a picture.
WEIGHTS = np.sqrt(COSINES + 0.05)


def smith_g1(cos: Array, alpha: float) -> Array:
    cos = np.maximum(cos, 0)
    return np.asarray(2 * cos / (cos + np.sqrt(cos * cos * (1 - alpha * alpha) + alpha * alpha)))


def visible_normals(alpha: float) -> tuple[Array, Array]:
    """The cosines of sampled facets to the eye and to the normal, with one row for each of COSINES."""
    sin = np.sqrt(1 - EYES**2)
    length = np.hypot(sin * alpha, EYES)
    z = 1 - HEIGHTS * (EYES / length + 1)
    radius = np.sqrt(np.maximum(1 - z * z, 0))
    x = (np.cos(TURNS) * radius + sin * alpha / length) * alpha
    y = np.sin(TURNS) * radius * alpha
    z = z + EYES / length
    length = np.sqrt(x * x + y * y + z * z)
    return (x * sin + z * EYES) / length, z / length


def kernel(cos: Array, weight: Array) -> Array:
    """The light that goes from each of COSINES to each."""
    place = np.interp(cos, COSINES, np.arange(len(COSINES))).clip(0, len(COSINES) - 1.001)
    low = place.astype(int)
    cells = (low + np.arange(len(COSINES))[:, None] * len(COSINES)).ravel()
    lower = np.bincount(cells, (weight * (1 - place + low)).ravel(), len(COSINES) ** 2)
    upper = np.bincount(cells + 1, (weight * (place - low)).ravel(), len(COSINES) ** 2)
    return (lower + upper).reshape(len(COSINES), -1) / STEPS


def bicubic(x: Array, y: float) -> Array:
    return np.stack([x**i * y**j for i in range(4) for j in range(4)], -1)


def grazing(alpha: float) -> Array:
    """The variable x of the GGX fits."""
    return 1 - COSINES / np.sqrt(COSINES**2 * (1 - alpha * alpha) + alpha * alpha)


def show(name: str, coefficients: Array, errors: Array) -> None:
    errors = np.reshape(errors, (-1, len(COSINES)))
    seen = errors[:, COSINES > 0.1]
    print(f"{name}: errors from {seen.min():.3f} to {seen.max():.3f}; up to {abs(errors).max():.3f} at the rim")
    for row in coefficients.reshape(-1, 4):
        print("    [" + ", ".join(f"{value:.4f}" for value in row) + "],")


def fit(name: str, cases: list[Array], targets: list[Array]) -> None:
    weights = np.tile(WEIGHTS, len(cases))
    bases = np.concatenate(cases)
    values = np.concatenate(targets)
    damping = 1e-4 * np.eye(bases.shape[1])
    rows = np.vstack([bases * weights[:, None], damping])
    found = np.linalg.lstsq(rows, np.append(values * weights, damping[0] * 0))[0].round(4)
    show(name, found, bases @ found - values)


def fit_gain(name: str, bases: list[Array], kernels: list[Array]) -> None:
    """Finds the gain s = 1 + basis · c that makes s(eye) · Σ kernel · s(light) equal 1, by the Gauss-Newton method."""
    found = np.zeros(16)
    weights = np.tile(WEIGHTS, len(bases))
    damping = 1e-3 * np.eye(len(found))
    for _ in range(12):
        errors, slopes = [], []
        for basis, light in zip(bases, kernels):
            gain = 1 + basis @ found
            errors.append(gain * (light @ gain) - 1)
            slopes.append(basis * (light @ gain)[:, None] + gain[:, None] * (light @ basis))
        rows = np.vstack([np.concatenate(slopes) * weights[:, None], damping])
        found -= np.linalg.lstsq(rows, np.append(np.concatenate(errors) * weights, damping @ found))[0]
    show(name, found, np.concatenate(errors))


def ggx_basis(alpha: float) -> Array:
    """It has no constant term, so that a smooth surface is exact."""
    return bicubic(grazing(alpha), alpha) * (np.arange(16) > 0)


def glass_albedo(alpha: float, eta: float) -> Array:
    cos_facet, facet_z = visible_normals(alpha)
    beyond = np.sqrt(np.maximum(1 - eta * eta * (1 - cos_facet**2), 0))
    amplitudes = [(eta * a - b) / (eta * a + b) for a, b in [(cos_facet, beyond), (beyond, cos_facet)]]
    fresnel = np.square(amplitudes).mean(0)
    reflected = smith_g1(2 * cos_facet * facet_z - EYES, alpha)
    refracted = smith_g1(EYES * eta - facet_z * (eta * cos_facet - beyond), alpha)
    return np.asarray((reflected * fresnel + refracted * (1 - fresnel)).mean(1))


def glass_basis(alpha: float, index: float) -> Array:
    return np.hstack([ggx_basis(alpha) * ((index - 1) / (index - 0.7)) ** power for power in range(3)])


def fibre_area(cos: Array, roughness: float) -> Array:
    return cos + (0.4 / roughness + 0.25) * (1 - cos * cos)


def sheen_albedo(roughness: float) -> Array:
    alpha = roughness * roughness
    light = HEIGHTS**2
    along = np.sqrt(1 - EYES**2) * np.sqrt(1 - light**2) * np.cos(TURNS) + EYES * light
    sin_squared = np.maximum(1 - (EYES + light) ** 2 / (2 + 2 * along), 0)
    density = (2 + 1 / alpha) * sin_squared ** (0.5 / alpha) / (2 * np.pi)
    visibility = 0.25 / (fibre_area(EYES, roughness) * light + fibre_area(light, roughness) * EYES - EYES * light)
    return np.asarray((density * visibility * light * 2 * HEIGHTS).mean(1) * 2 * np.pi)


albedos, schlick_albedos, kernels = [], [], []
for alpha in ALPHAS:
    cos_facet, facet_z = visible_normals(alpha)
    reflected = 2 * cos_facet * facet_z - EYES
    unmasked = smith_g1(reflected, alpha)
    albedos.append(unmasked.mean(1))
    schlick_albedos.append((unmasked * (1 - cos_facet) ** 5).mean(1))
    kernels.append(kernel(reflected, unmasked))

bases = [ggx_basis(alpha) for alpha in ALPHAS]
fit("GGX_ALBEDO", bases, [albedo - 1 for albedo in albedos])
fit_gain("MIRROR_GAIN", bases, kernels)
tilts = [(1 - COSINES) / np.sqrt(1 + 2 * alpha) for alpha in ALPHAS]
scaled = [basis * tilt[:, None] ** 2 for basis, tilt in zip(bases, tilts)]
fit("SCHLICK_ALBEDO", scaled, [albedo - tilt**5 for albedo, tilt in zip(schlick_albedos, tilts)])
for name, values, smooth in [("MEAN_GGX_ALBEDO", albedos, 1), ("MEAN_SCHLICK_ALBEDO", schlick_albedos, 1 / 21)]:
    means = np.trapezoid(np.array(values) * COSINES, COSINES) / np.trapezoid(COSINES, COSINES)
    found = np.linalg.lstsq(ALPHAS[:, None] ** [4, 3, 2, 1], means - smooth)[0]
    print(f"{name}: a quartic, highest first\n    [" + ", ".join(f"{value:.4f}" for value in [*found, smooth]) + "],")
glasses = [(alpha, index) for alpha in ALPHAS for index in INDICES]
for name, power in [("ENTERING_ALBEDO", -1), ("LEAVING_ALBEDO", 1)]:
    losses = [glass_albedo(alpha, index**power) - 1 for alpha, index in glasses]
    fit(name, [glass_basis(*glass) for glass in glasses], losses)
roughnesses = np.linspace(0.3, 1, 14) ** 2
bases = [bicubic(roughness / (roughness + COSINES), roughness) for roughness in roughnesses]
sheens = [sheen_albedo(roughness) for roughness in roughnesses]
fit("SHEEN_ALBEDO", bases, sheens)
print("The greatest sheen albedo is", np.max(sheens))

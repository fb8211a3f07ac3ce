"""usage: train.py FOLDER OUT.weights STEPS [START.weights]

Trains the denoiser on the pictures in a folder; README.md says how to render them.

No picture is clean. A scene's renders are independent, so each is held to the mean of the others (Lehtinen et al. 2018).
"""
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from network import Denoiser, compile_passes, first_weights, layers
from random_scenes import SIDE

PATCH, PATCHES_A_STEP, LEARNING_RATE = 48, 4, 3e-3
# Errors that a block of pixels shares are blotches or a bias, and count this much again.
BLOCK, BLOCK_WEIGHT = 8, 2
# Faint ripples in the light cost this much besides, since the eye minds them more than a faint blur.
RIPPLE_WEIGHT, RIPPLE_SPACING = 0.25, 3


@dataclass
class Example:
    picture: np.ndarray
    samples: int
    target: np.ndarray
    noise: float


def sensitivity(color: np.ndarray) -> np.ndarray:
    """About the square of a display's slope at each colour: dark errors show more, and highlights are compressed."""
    level = 0.5 * (color + color.mean(0))
    return 1 / ((level + 0.02) * (level + 0.4) * np.maximum(level / 2, 1))


def load_examples(folder: Path) -> list[Example]:
    examples = []
    for scene in sorted(folder.glob("*.toml")):
        files = folder.glob(f"{scene.stem}.*.f32")
        renders = {int(file.suffixes[0][1:]): np.fromfile(file, "f4").reshape(SIDE, SIDE, 12).transpose(2, 0, 1).copy() for file in files}
        if len(renders) < 2:
            continue
        total, count = np.sum([samples * picture for samples, picture in renders.items()], 0), sum(renders)
        mean = total / count
        brightness = mean[:3].mean(0) + 0.5 * (1 - mean[3])
        noise = np.minimum(np.maximum(mean[11] - brightness ** 2, 0) * sensitivity(brightness[None])[0], 20).mean()
        for samples, picture in renders.items():
            target = (total[:4] - samples * picture[:4]) / (count - samples)
            picture[3:4] = np.clip(picture[3:4], 0, 1)
            picture[4:11] *= max(samples / 32, 1)
            examples.append(Example(picture, samples, np.maximum(target, 0), float(noise / samples + 2e-4) ** 0.5))
    return examples


def random_patch(example: Example, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    top, left = np.clip(random.integers(-8, SIDE - PATCH + 9, 2), 0, SIDE - PATCH)
    both = np.concatenate([planes[:, top:top + PATCH, left:left + PATCH] for planes in (example.picture, example.target)])
    flips_x, flips_y, turns = random.integers(0, 2, 3)
    if flips_x:
        both[8] *= -1
        both = both[:, :, ::-1]
    if flips_y:
        both[9] *= -1
        both = both[:, ::-1]
    if turns:
        both[[8, 9]] = both[[9, 8]]
        both = both.transpose(0, 2, 1)
    # A whole picture is taller than these, which flattens its depths.
    both[7] = np.where(both[7] < 0.99, both[7] * random.uniform(0.2, 1), both[7])
    # A texture of sharp squares, since fine ones are rare in the scenes.
    if random.random() < 0.15 and both[3].min() == 1:
        side = random.choice([1, 1, 2, 3, 6])
        squares = np.where(random.random((PATCH // side,) * 2) < 0.5, 1, random.uniform(0.15, 0.7)).repeat(side, 0).repeat(side, 1)
        both[[0, 1, 2, 4, 5, 6, 12, 13, 14]] *= squares
        both[11] *= squares ** 2
    return both[:12].copy(), both[12:].copy()


def loss_gradient(result: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Of a squared error. Its weights come mostly from the result, since those of a noisy target would darken it."""
    # A halo around a lamp is far brighter than its target, and must not pass for a highlight.
    level = np.minimum(result[:3], 3 * target[:3] + 0.1) + 0.1 * (1 - result[3:])
    scale = np.sqrt(np.concatenate([sensitivity(level), np.full_like(result[3:], 4)]))
    # A tiny lamp that no sample hit cannot be restored, and must not pull a fog over its surroundings.
    error = np.clip((result - target) * scale, -0.7, 4)
    blocks = error.reshape(4, -1, BLOCK, PATCH).mean(2).reshape(4, PATCH // BLOCK, -1, BLOCK).mean(3)
    return (error + BLOCK_WEIGHT * blocks.repeat(BLOCK, 1).repeat(BLOCK, 2)) * scale


def ripple_gradient(result: np.ndarray, albedo: np.ndarray, noise: float) -> np.ndarray:
    """Of the curvature of the light's logarithm. What stands out from the noise is an edge, and is spared."""
    lifted = result[:3] + 0.03 * albedo
    tone = np.log(lifted / albedo)
    gradient = np.zeros_like(result)
    for values, sums in (tone, gradient[:3]), (tone.mT, gradient[:3].mT):
        before, middle, after = np.s_[:, :-2 * RIPPLE_SPACING], np.s_[:, RIPPLE_SPACING:-RIPPLE_SPACING], np.s_[:, 2 * RIPPLE_SPACING:]
        curvature = values[before] - 2 * values[middle] + values[after]
        slope = curvature / (1 + (curvature / (0.15 * noise)) ** 2)
        sums[before] += slope
        sums[middle] -= 2 * slope
        sums[after] += slope
    gradient[:3] *= RIPPLE_WEIGHT * lifted * sensitivity(lifted)
    return gradient


class Soap:
    """Adam in the eigenvectors of the gradients' covariance (Vyas et al. 2024), for a stack of matrices."""

    def __init__(self, shape: tuple[int, int, int]):
        self.momentum, self.squares, self.steps = np.zeros(shape, "f4"), np.zeros(shape, "f4"), 0
        self.covariances = [np.zeros((shape[0], side, side), "f4") for side in shape[1:]]
        self.bases = [np.tile(np.eye(side, dtype="f4"), (shape[0], 1, 1)) for side in shape[1:]]

    def direction(self, gradient: np.ndarray) -> np.ndarray:
        self.steps += 1
        for covariance, factor in zip(self.covariances, (gradient, gradient.mT)):
            covariance += 0.01 * (factor @ factor.mT - covariance)
        if self.steps % 40 == 10:
            old, self.bases = self.bases, [np.linalg.eigh(covariance)[1] for covariance in self.covariances]
            left, right = ((before.mT @ after) ** 2 for before, after in zip(old, self.bases))
            self.squares = left.mT @ self.squares @ right
        left, right = self.bases
        self.momentum += 0.07 * (gradient - self.momentum)
        self.squares += max(0.01, 1 / self.steps) * ((left.mT @ gradient @ right) ** 2 - self.squares)
        return left @ (left.mT @ self.momentum @ right / (np.sqrt(self.squares) + 1e-12)) @ right.mT


def train(examples: list[Example], weights: np.ndarray, steps: int, random: np.random.Generator) -> None:
    denoiser = Denoiser(compile_passes(), PATCH, PATCH)
    optimisers = [Soap(layer.shape) for layer in layers(weights)]
    usual_norm = None
    for step in range(steps):
        gradient = np.zeros_like(weights)
        for index in random.integers(0, len(examples), PATCHES_A_STEP):
            example, gain = examples[index], 2 ** float(random.uniform(-1.5, 1))
            picture, target = random_patch(example, random)
            target[:3] *= gain
            denoiser.prepare(picture, example.samples, gain)
            result = denoiser.forward(weights)
            d_result = loss_gradient(result, target) + ripple_gradient(result, denoiser.albedo, example.noise)
            # Clean and noisy pictures should count about alike.
            part = denoiser.backward(weights, d_result * (example.noise ** -1.2 / PATCH ** 2))
            # A firefly in a target must not throw the weights off.
            norm = float(np.linalg.norm(part)) + 1e-12
            usual_norm = norm if usual_norm is None else usual_norm * (1.02 if norm > usual_norm else 0.98)
            gradient += part * min(1, 3 * usual_norm / norm)
        rate = LEARNING_RATE * min(step / 60, 1, 1.5 * (1 - step / steps))
        for layer, part, optimiser in zip(layers(weights), layers(gradient), optimisers):
            layer -= rate * (optimiser.direction(part) + 0.01 * layer)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    weights = first_weights(random)
    if sys.argv[4:]:
        weights[:] = np.fromfile(sys.argv[4], "<f4").reshape(weights.shape)
    train(load_examples(Path(sys.argv[1])), weights, int(sys.argv[3]), random)
    weights.astype("<f4").tofile(sys.argv[2])

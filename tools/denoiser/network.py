"""The denoiser, as src/cpu/denoise has it, with the gradient of its weights. passes.c does the heavy work."""
import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

STEPS = (1, 1, 2, 5, 13, 3, 1)
PAD, STATE, FIXED, INPUTS, UNITS, OUTPUTS = 16, 16, 13, 108, 16, 20
LAYER_SHAPES = ((INPUTS + 1, UNITS), (UNITS + 1, UNITS), (UNITS + 1, OUTPUTS))
PASS_WEIGHTS = sum(rows * columns for rows, columns in LAYER_SHAPES)
ALBEDO_FLOOR, TONE_FLOOR = 0.008, 1 / 64


def compile_passes() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        options = ["-O2", "-march=native", "-ffast-math", "-ffp-contract=fast", "-fno-strict-aliasing", "-shared", "-fPIC"]
        subprocess.run(["gcc", *options, Path(__file__).with_name("passes.c"), "-o", f"{folder}/passes.so"], check=True)
        return ctypes.CDLL(f"{folder}/passes.so")


def layers(weights: np.ndarray) -> list[np.ndarray]:
    """Views of an array with a row for each pass, layer by layer."""
    parts = np.split(weights, np.cumsum([rows * columns for rows, columns in LAYER_SHAPES])[:-1], axis=1)
    return [part.reshape(-1, *shape) for part, shape in zip(parts, LAYER_SHAPES)]


def first_weights(random: np.random.Generator) -> np.ndarray:
    """They start as a plain edge-avoiding à-trous filter."""
    weights = np.zeros((len(STEPS), PASS_WEIGHTS), "f4")
    first, second, third = layers(weights)
    first[:, :-1] = random.normal(0, INPUTS ** -0.5, first[:, :-1].shape)
    second[:, :-1] = np.eye(UNITS) * 0.7 + random.normal(0, 0.15, second[:, :-1].shape)
    first[:, -1] = second[:, -1] = 0.2
    third[:, -1, :8] = -0.3
    third[:, -1, 16] = np.linspace(0.5, 3, len(STEPS))
    third[:, -1, 17:] = 1, 1, -1.5
    return weights


def aligned(*shape: int) -> np.ndarray:
    spare = np.zeros(np.prod(shape) + 16, "f4")
    return spare[-spare.ctypes.data // 4 % 16:][:np.prod(shape)].reshape(shape)


def address(array: np.ndarray) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


class Denoiser:
    """For pictures of one size. A picture's channels are those of the training files, and they come first."""

    def __init__(self, passes: ctypes.CDLL, width: int, height: int):
        self.passes, self.size = passes, (width, height)
        self.fixed = aligned(height, FIXED, width + 2 * PAD)
        self.states = aligned(len(STEPS) + 1, height, STATE, width + 2 * PAD)
        self.d_states = aligned(2, height, STATE, width + 2 * PAD)
        self.activations = aligned(len(STEPS), height * width, 2 * UNITS + OUTPUTS)

    def prepare(self, picture: np.ndarray, samples: int, gain: float) -> None:
        color, alpha, albedo, depth, normal, mean_square = np.split(picture, [3, 4, 7, 8, 11])
        self.albedo = albedo + ALBEDO_FLOOR
        fixed, state = (planes.transpose(1, 0, 2)[..., PAD:-PAD] for planes in (self.fixed, self.states[0]))
        brightness = color.mean(0) + 0.5 * (1 - alpha[0])
        variance = np.maximum(mean_square[0] - brightness ** 2, 0) / max(samples - 1, 1)
        variance /= (brightness + self.albedo.mean(0) * (TONE_FLOOR / gain)) ** 2
        variance = np.minimum(variance, 1) + 0.25 / samples ** 3 + 1e-6
        state[:3], state[3] = color * gain / self.albedo, alpha[0]
        state[4:7], state[7] = np.log2(state[:3] + TONE_FLOOR), 2 * alpha[0]
        fixed[:3], fixed[3:6], fixed[6], fixed[7:11] = np.sqrt(self.albedo), normal, depth[0], state[:4]
        fixed[11], fixed[12] = state[4:7].sum(0) - state[7], 0.125 / np.sqrt(variance)
        state[8], state[9] = np.log2(variance) / 8 + 1, np.log2(min(samples, 256)) / 4 - 1
        state[10], state[12:] = fixed[:3].mean(0), fixed[3:7]
        for planes in self.fixed, self.states[0]:
            planes[..., :PAD], planes[..., -PAD:] = planes[..., 2 * PAD - 1:PAD - 1:-1], planes[..., -PAD - 1:-2 * PAD - 1:-1]

    def arguments(self, weights: np.ndarray, index: int) -> tuple[object, ...]:
        arrays = weights[index], self.fixed, self.states[index], self.states[index + 1], self.activations[index]
        return *self.size, STEPS[index], *map(address, arrays)

    def forward(self, weights: np.ndarray) -> np.ndarray:
        """The denoised colour, times the gain, and alpha."""
        for index in range(len(STEPS)):
            self.passes.forward(*self.arguments(weights, index))
        result = self.states[-1].transpose(1, 0, 2)[:4, :, PAD:-PAD].copy()
        result[:3] *= self.albedo
        return result

    def backward(self, weights: np.ndarray, d_result: np.ndarray) -> np.ndarray:
        """The gradient by the weights, from that by the last result."""
        d_next, d_state = self.d_states
        d_next[:] = 0
        d_signal = d_next.transpose(1, 0, 2)[:4, :, PAD:-PAD]
        d_signal[:3], d_signal[3] = d_result[:3] * self.albedo, d_result[3]
        sums = aligned(len(STEPS), INPUTS + UNITS + 2 + 2 * OUTPUTS, 16)
        for index in reversed(range(len(STEPS))):
            self.passes.backward(*self.arguments(weights, index), *map(address, (d_next, d_state, sums[index])))
            d_next, d_state = d_state, d_next
        gradient = np.empty_like(weights)
        first, second, third = layers(gradient)
        first[:], second[:], turned, biases = np.split(sums, np.cumsum([INPUTS + 1, UNITS + 1, OUTPUTS]), axis=1)
        third[:, :-1], third[:, -1] = turned.transpose(0, 2, 1), biases.sum(2)
        return gradient

"""Kovesi's phase congruency and phase symmetry, both from one bank of log-Gabor filters."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft

SCALES = 5
ORIENTATIONS = 6
SHORTEST_WAVELENGTH = 3.0
SCALE_FACTOR = 2.1
BANDWIDTH = 0.55
NOISE_DEVIATIONS = 2.0
SPREAD_CUTOFF = 0.5
SPREAD_GAIN = 10.0
_TINY = np.float32(1e-4)

# The finest scale's median amplitude gives the Rayleigh distribution of noise, summed over scales.
_NOISE_PER_MEDIAN = float(
    sum(SCALE_FACTOR**-scale for scale in range(SCALES))
    * (np.sqrt(np.pi / 2) + NOISE_DEVIATIONS * np.sqrt(2 - np.pi / 2))
    / np.sqrt(np.log(4))
)


@dataclass(frozen=True)
class PhaseMaps:
    congruency: np.ndarray
    """Orientations × height × width: how well the scales agree on an edge or a line, 0 to 1."""
    oriented_symmetry: np.ndarray
    """Orientations × height × width: each one's part of `symmetry`; negative for asymmetry."""

    @property
    def symmetry(self) -> np.ndarray:
        """Height × width: how much each point is the middle of a blob or a stripe, 0 to 1."""
        return np.maximum(self.oriented_symmetry.sum(axis=0), 0)


def phase_maps(grey: np.ndarray, step: int = 1) -> PhaseMaps:
    """The phase maps of a grey image on the scale 0 to 255, which is taken to repeat at its edges.

    They are given at every `step`-th pixel, which must divide both sides. Every pixel still counts:
    folding a filtered spectrum onto itself gives the responses there from a smaller transform.
    """
    grey = grey.astype(np.float32)
    spectrum = fft.fft2(grey - grey.mean()) / step**2
    radial, angular = _filters(*grey.shape)
    height, width = grey.shape[0] // step, grey.shape[1] // step
    congruency = np.empty((ORIENTATIONS, height, width), np.float32)
    symmetry = np.empty_like(congruency)
    all_amplitude = np.full((height, width), _TINY)
    # One orientation at a time, in buffers that stay in the processor's cache.
    even, odd, work = np.empty((3, SCALES, height, width), np.float32)
    for orientation, wedge in enumerate(angular):
        oriented = (spectrum * wedge).view(np.float32).reshape(step, height, step, 2 * width)
        folded = np.einsum("saybx,aybx->syx", radial.reshape(SCALES, *oriented.shape), oriented)
        response = fft.ifft2(folded.view(np.complex64), overwrite_x=True)
        even[:], odd[:] = response.real, response.imag

        np.abs(response, out=work)
        amplitude = work.sum(axis=0) + _TINY
        all_amplitude += amplitude
        spread = (amplitude / (work.max(axis=0) + _TINY) - 1) / (SCALES - 1)
        finest = work[0].ravel()
        finest.partition(finest.size // 2)
        noise = max(finest[finest.size // 2] * _NOISE_PER_MEDIAN, _TINY)

        symmetry[orientation] = np.abs(even, out=work).sum(axis=0) - noise
        symmetry[orientation] -= np.abs(odd, out=work).sum(axis=0)

        even_sum, odd_sum = even.sum(axis=0), odd.sum(axis=0)
        length = np.sqrt(even_sum**2 + odd_sum**2) + _TINY
        even *= odd_sum
        odd *= even_sum
        even -= odd
        deviation = np.abs(even, out=even).sum(axis=0) / length
        energy = np.maximum(length - deviation - noise, 0)
        congruency[orientation] = energy / (
            amplitude * (1 + np.exp(SPREAD_GAIN * (SPREAD_CUTOFF - spread)))
        )
    symmetry /= all_amplitude
    return PhaseMaps(congruency, symmetry)


@lru_cache(maxsize=16)
def _filters(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A filter is a scale's ring times an orientation's wedge.

    Rings hold each value twice, to multiply the real and the imaginary part in one pass.
    """
    y, x = fft.fftfreq(height)[:, None], fft.fftfreq(width)
    radius = np.hypot(x, y)
    radius[0, 0] = 1
    wavelengths = SHORTEST_WAVELENGTH * SCALE_FACTOR ** np.arange(SCALES)[:, None, None]
    radial = np.exp(-(np.log(radius * wavelengths) ** 2) / (2 * np.log(BANDWIDTH) ** 2))
    # The corners of the spectrum would favour the diagonals.
    radial /= 1 + (radius / 0.45) ** 30
    radial[:, 0, 0] = 0

    angles = np.pi / ORIENTATIONS * np.arange(ORIENTATIONS)[:, None, None]
    away = np.abs((np.arctan2(-y, x) - angles + np.pi) % (2 * np.pi) - np.pi)
    angular = (1 + np.cos(np.minimum(away * ORIENTATIONS / 2, np.pi))) / 2
    return radial.astype(np.float32).repeat(2, axis=2), angular.astype(np.float32)

"""Trains the footprint encoder. PyTorch is imported only once that is asked for."""

import importlib.util

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.conformal.checks import finite_array
from ocular_safety.errors import InputError

_SHARE_ROUNDING = 1e-2


def require_pytorch() -> None:
    if importlib.util.find_spec("torch") is None:
        raise InputError("training an encoder needs PyTorch: install ocular_safety[encoder]")


def train_encoder(
    footprints: ArrayLike, latent_size: int = 8, steps: int = 600, seed: int = 0
) -> bytes:
    """The ONNX model, for `conformal.encoder.Encoder`, of an autoencoder's first half.

    `footprints` is (n, classes, H, W): the share of each class in each cell, channel 0 unknown.
    """
    shares = finite_array("footprints", footprints, (None,) * 4, np.float32)
    if not shares.size or shares.shape[2] % 8 or shares.shape[3] % 8:
        raise InputError(f"footprints need sides that are multiples of 8, not shape {shares.shape}")
    if shares.min() < 0 or np.abs(shares.sum(axis=1) - 1).max() > _SHARE_ROUNDING:
        raise InputError("the class shares of each cell of a footprint must add up to 1")
    if latent_size < 1 or steps < 1:
        raise InputError("an encoder's latent size and training steps must be positive")
    require_pytorch()
    from ocular_safety.training.vision.autoencoder import export_encoder, fit_autoencoder

    return export_encoder(fit_autoencoder(shares, latent_size, steps, seed))

"""Encodes each stretch of ground, and judges whether the bundle knows such ground."""

import numpy as np

from ocular_safety.arrays import Flags, Floats
from ocular_safety.bundle.contents import Bundle
from ocular_safety.conformal.encoder import Encoder
from ocular_safety.context.ground import TILE
from ocular_safety.errors import InputError


class StretchEncoder:
    def __init__(self, bundle: Bundle) -> None:
        self._encoder = Encoder(bundle.encoder_model) if bundle.has_camera else None
        self._novelty = bundle.novelty
        self._typical = np.vstack([bundle.prototypes.mean(axis=0), bundle.prototypes])
        floors, features = len(bundle.prototypes), bundle.appearance_size
        if self._encoder and (self._encoder.footprint_shape, self._encoder.latent_size) != (
            (1 + floors, TILE, TILE),
            features,
        ):
            raise InputError(
                f"the bundle's encoder needs to map [batch, {1 + floors}, {TILE}, {TILE}] "
                f"to [batch, {features}]"
            )

    def encode(self, footprints: dict[int, Floats]) -> tuple[Floats, Flags]:
        """One row a channel. Floors out of sight are listed too, so that the worst is known."""
        encodings = self._typical.astype(np.float32)
        familiar = np.arange(len(encodings)) > 0
        seen = np.array([channel for channel in footprints if channel > 0], dtype=int)
        if self._encoder is None or self._novelty is None:
            familiar[seen] = False  # these labels are not the bundle's
        elif seen.size:
            found = self._encoder.encode([footprints[channel] for channel in seen])
            appearance = slice(found.shape[1])
            gaps = np.linalg.norm(found[:, None] - self._typical[1:, appearance], axis=2)
            # Ground that encodes like another floor than its label says is in doubt too.
            is_known = self._novelty.familiar(found) & (gaps.argmin(axis=1) + 1 == seen)
            familiar[seen] = is_known
            encodings[seen[is_known], appearance] = found[is_known]
        return encodings, familiar

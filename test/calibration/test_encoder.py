"""Training, export and novelty of the footprint encoder."""

import numpy as np
import pytest

from ocular_safety.conformal.encoder import Encoder
from ocular_safety.conformal.linear_gaussian import LinearGaussian
from ocular_safety.conformal.local_calibration import LocalCalibration, Uncertainty
from ocular_safety.errors import InputError
from ocular_safety.inference import open_session
from ocular_safety.training.local_calibration import CalibrationSettings, calibrate

CARPET, ICE, GRAVEL = 1, 2, 3
ROWS, COLUMNS = np.indices((16, 16))


def one_hot(channels: np.ndarray) -> np.ndarray:
    return np.moveaxis(np.eye(4, dtype=np.float32)[channels], -1, 1)


def corridors(floors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One floor that ends in unknown ground, with some pixels lost."""
    ends = random.integers(8, 17, (len(floors), 1, 1))
    seen = (ends > ROWS) & (random.random((len(floors), 16, 16)) > 0.02)
    return one_hot(seen * floors[:, None, None])


@pytest.fixture(scope="module")
def calibration() -> LocalCalibration:
    """Calibrated on carpet and on ice, where the variance is nine times the model's."""
    pytest.importorskip("torch")
    random = np.random.default_rng(0)
    floors = random.choice([CARPET, ICE], 1000)
    rows = np.repeat(np.arange(1000), 10)
    rest = np.zeros((len(rows), 1))
    return calibrate(
        LinearGaussian([[1]], [[1]], [[1]]),
        rest,
        rest,
        random.normal(0, np.where(floors[rows, None] == ICE, 3, 1)),
        velocities=rest,
        observations=corridors(floors, random),
        observation_rows=rows,
        settings=CalibrationSettings(training_steps=250, pruning=20),
    )


def ask(calibration: LocalCalibration, footprints: np.ndarray) -> Uncertainty:
    rest = np.zeros((len(footprints), 1))
    return calibration.query(footprints, rest, rest)


@pytest.mark.parametrize(("floor", "scale"), [(CARPET, 1), (ICE, 9)])
def test_the_look_of_a_floor_gives_its_scale(
    calibration: LocalCalibration, floor: int, scale: float
) -> None:
    answer = ask(calibration, corridors(np.full(500, floor), np.random.default_rng(1)))
    assert np.median(answer.scale) == pytest.approx(scale, rel=0.15)
    assert answer.familiar.mean() > 0.96


@pytest.mark.parametrize(
    "footprints",
    [
        corridors(np.full(50, GRAVEL), np.random.default_rng(1)),
        one_hot(np.where(COLUMNS < 8, CARPET, ICE)[None]),
        one_hot(np.where(COLUMNS < 8, CARPET, 0)[None]),
        one_hot(np.where(ROWS < 8, CARPET, GRAVEL)[None]),
    ],
    ids=["new class", "two floors side by side", "a ledge", "carpet up to a new class"],
)
def test_a_scene_never_seen_gets_the_worst_leaf(
    calibration: LocalCalibration, footprints: np.ndarray
) -> None:
    answer = ask(calibration, footprints)
    assert not answer.familiar.any()
    assert (answer.leaf == calibration.thresholds.argmax()).all()


@pytest.mark.parametrize("shape", [(2, 8, 8), (7, 24, 16)])
def test_onnx_agrees_with_pytorch_and_training_repeats(shape: tuple[int, int, int]) -> None:
    torch = pytest.importorskip("torch")
    from ocular_safety.training.vision.autoencoder import export_encoder, fit_autoencoder

    footprints = np.random.default_rng(0).random((300, *shape), dtype=np.float32)
    network = fit_autoencoder(footprints, latent_size=5, steps=3, seed=1)
    encoder = Encoder(export_encoder(network))
    expected = network.encoder(torch.tensor(footprints)).detach().numpy()
    assert encoder.encode(footprints) == pytest.approx(expected, abs=1e-4)
    assert export_encoder(fit_autoencoder(footprints, 5, 3, seed=1)) == encoder.model
    with pytest.raises(InputError, match="footprints must have shape"):
        encoder.encode(footprints[:, 1:])


@pytest.mark.parametrize("model", [b"", b"not a model"])
def test_a_broken_model_is_named(model: bytes) -> None:
    with pytest.raises(InputError, match="cannot be loaded"):
        open_session(model)

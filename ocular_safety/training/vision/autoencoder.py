"""The convolutional autoencoder of footprints, and the export of its encoder."""

import math

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from ocular_safety.arrays import Floats
from ocular_safety.training.onnx_graphs import serialised

_CHANNELS = (8, 16, 32)  # each layer halves the side
_LEAK = 0.1
_BATCH = 32
_PLAIN_FLOORS = 2
_LEARNING_RATE = 8e-3


class Autoencoder(nn.Module):  # type: ignore[misc]  # PyTorch is optional, so untyped here
    """Class shares (batch, classes, H, W) to an encoding, and back to logits of that shape."""

    def __init__(self, footprint_shape: tuple[int, ...], latent_size: int) -> None:
        super().__init__()
        self.footprint_shape, self.latent_size = footprint_shape, latent_size
        classes, height, width = footprint_shape
        coarse = (_CHANNELS[-1], height // 8, width // 8)
        down: list[nn.Module] = []
        up: list[nn.Module] = []
        for wide, deep in zip((classes, *_CHANNELS[:-1]), _CHANNELS, strict=True):
            down += [nn.Conv2d(wide, deep, 3, stride=2, padding=1), nn.LeakyReLU(_LEAK)]
            up = [nn.LeakyReLU(_LEAK), nn.ConvTranspose2d(deep, wide, 2, stride=2), *up]
        self.encoder = nn.Sequential(*down, nn.Flatten(), nn.Linear(math.prod(coarse), latent_size))
        self.decoder = nn.Sequential(
            nn.Linear(latent_size, math.prod(coarse)), nn.Unflatten(1, coarse), *up
        )

    def forward(self, shares: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.decoder(self.encoder(shares))
        return logits


def fit_autoencoder(footprints: Floats, latent_size: int, steps: int, seed: int) -> Autoencoder:
    """Minimises the cross-entropy of the reconstruction, and leaves PyTorch's globals as found."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # More are slower on so small a network, and change the result.
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            network = Autoencoder(footprints.shape[1:], latent_size)
            _descend(network, torch.tensor(footprints, dtype=torch.float32), steps)
    finally:
        torch.set_num_threads(threads)
    return network


def _descend(network: Autoencoder, footprints: torch.Tensor, steps: int) -> None:
    classes, height, width = network.footprint_shape
    # Plain floors of every class give even one that was never recorded an encoding of its own,
    # so that it cannot pass for a calibrated floor later.
    plain = torch.eye(classes)[:, :, None, None].expand(-1, -1, height, width)
    optimiser = torch.optim.Adam(network.parameters(), _LEARNING_RATE, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(1.0, 2 * (1 - step / steps))
        batch = torch.cat(
            [
                footprints[torch.randint(len(footprints), (_BATCH,))],
                plain[torch.randint(classes, (_PLAIN_FLOORS,))],
            ]
        )
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(network(batch), batch))
        optimiser.step()


def export_encoder(network: Autoencoder) -> bytes:
    """Writes the graph layer by layer, since PyTorch's exporter needs a compiler stack for it."""
    nodes, weights, source = [], [], "footprints"
    for number, layer in enumerate(network.encoder):
        target = "encodings" if number == len(network.encoder) - 1 else f"layer_{number}"
        own = [
            numpy_helper.from_array(np.array(values.detach().numpy()), f"{target}_{name}")
            for name, values in layer.named_parameters()
        ]
        ends = [source, *(tensor.name for tensor in own)], [target]
        if isinstance(layer, nn.Conv2d):
            nodes.append(helper.make_node("Conv", *ends, strides=[2, 2], pads=[1] * 4))
        elif isinstance(layer, nn.LeakyReLU):
            nodes.append(helper.make_node("LeakyRelu", *ends, alpha=_LEAK))
        elif isinstance(layer, nn.Flatten):
            nodes.append(helper.make_node("Flatten", *ends))
        else:
            nodes.append(helper.make_node("Gemm", *ends, transB=1))
        weights += own
        source = target
    footprints, encodings = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
        for name, shape in (
            ("footprints", network.footprint_shape),
            (source, [network.latent_size]),
        )
    )
    graph = helper.make_graph(nodes, "footprint_encoder", [footprints], [encodings], weights)
    return serialised(graph)

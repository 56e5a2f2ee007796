"""CBFpy on the same problem: a disc that accelerates, with a second-order barrier a point."""

import os
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.schema import Parameters

Peer = Callable[[Floats, Floats, Floats], Floats]  # state, input, obstacles

# What CBFpy's authors ask for on a CPU. JAX reads it when it is imported.
_SETTINGS = {
    "JAX_ENABLE_X64": "1",
    "JAX_PLATFORMS": "cpu",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
    "OPENBLAS_NUM_THREADS": "1",
}


def load_cbfpy() -> tuple[Any, Any]:
    """CBFpy and JAX's NumPy."""
    os.environ.update(_SETTINGS)
    import cbfpy
    import elastiqp  # noqa: F401  (without it the comparison would be too easy)
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_cpu_enable_async_dispatch", False)
    return cbfpy, jnp


def configurations(parameters: Parameters, points: int) -> dict[str, Peer]:
    cbfpy, jnp = load_cbfpy()
    radius = outer_radius(parameters.robot.footprint) + parameters.margin
    limit = np.full(2, parameters.robot.braking[0])

    class Disc(cbfpy.CBFConfig):  # type: ignore[misc, name-defined]
        def f(self, z: Any, obstacles: Any) -> Any:
            return jnp.concatenate([z[2:], jnp.zeros(2)])

        def g(self, z: Any, obstacles: Any) -> Any:
            return jnp.eye(4, 2, -2)

        def h_2(self, z: Any, obstacles: Any) -> Any:
            return jnp.linalg.norm(obstacles - z[:2], axis=1) - radius

    return compile_each(Disc, limit, (np.zeros(4), np.zeros(2), np.full((points, 2), 3.0)))


def disc_arguments(command: Floats, velocity: Floats, points: Floats) -> tuple[Floats, ...]:
    """The disc's state, and the acceleration that the command asks of it."""
    wanted = command[:2] - velocity[:2]
    wanted[1] += velocity[0] * command[2]
    return np.array([0.0, 0.0, *velocity[:2]]), wanted, points


def compile_each(system: type, limit: Floats, example: tuple[Floats, ...]) -> dict[str, Peer]:
    """Both back ends, at CBFpy's default tolerance and at the one it advises for ElastiQP."""
    import cbfpy
    import jax

    def build(backend: str, tolerance: float) -> Peer:
        with redirect_stdout(None), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            config = system(
                len(example[0]),
                len(limit),
                -limit,
                limit,
                solver_tol=tolerance,
                backend=backend,
                init_args=example[2:],
            )
            cbf = cbfpy.CBF.from_config(config)
        solve = jax.jit(lambda z, u, obstacles: cbf.safety_filter(z, u, obstacles))  # noqa: PLW0108
        solve(*example)
        return lambda z, u, obstacles: np.asarray(solve(z, u, obstacles))

    choices = ("qpax", 1e-3), ("elastiqp", 1e-3), ("elastiqp", 1e-5)
    return {
        f"CBFpy {backend} {tolerance:g}": build(backend, tolerance)
        for backend, tolerance in choices
    }

"""A risk measure: `risk_measure: padded_risk:worst_and_a_half`."""

from ocular_safety.arrays import Floats


def worst_and_a_half(scores: Floats, risk: float) -> float:
    """From one leaf's scores to its threshold. The filter never goes below the conformal one."""
    return 1.5 * float(scores.max())

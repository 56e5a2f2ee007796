"""The figures that Marques and Berenson report for arXiv 2605.13028, on its project page.

Their camera maps are scenes of Isaac Sim, and not the camera maps here. For the planar maps they
give planning results only. Shares run from 0 to 1.
"""

from typing import NamedTuple


class PublishedRow(NamedTuple):
    world: str
    map: str
    method: str
    success: float
    steps: float | None = None  # the mean over successes
    coverage_id: float | None = None
    coverage_ood: float | None = None
    volume_id: float | None = None
    volume_ood: float | None = None


PUBLISHED = (
    PublishedRow("planar", "S", "NoCP", 0.333, 214.8),
    PublishedRow("planar", "L", "NoCP", 0.0),
    PublishedRow("planar", "H", "NoCP", 0.067, 155.5),
    PublishedRow("planar", "U", "NoCP", 0.0),
    *(PublishedRow("planar", name, "SplitCP", 0.0) for name in "SLHU"),
    PublishedRow("planar", "S", "LUCCa", 1.0, 171.1),
    PublishedRow("planar", "L", "LUCCa", 1.0, 211.2),
    PublishedRow("planar", "H", "LUCCa", 1.0, 203.2),
    PublishedRow("planar", "U", "LUCCa", 1.0, 283.3),
    PublishedRow("planar", "S", "OCULAR", 1.0, 177.6),
    PublishedRow("planar", "L", "OCULAR", 1.0, 213.6),
    PublishedRow("planar", "H", "OCULAR", 1.0, 199.7),
    PublishedRow("planar", "U", "OCULAR", 1.0, 278.1),
    *(
        PublishedRow("camera", name, "NoCP", 0.0, None, 0.9, 0.567, 1.0, 0.28)
        for name in ("icySide", "icyMain", "icyMiddle")
    ),
    PublishedRow("camera", "icySide", "SplitCP", 0.0, None, 0.995, 0.896, 3.73, 1.03),
    PublishedRow("camera", "icyMain", "SplitCP", 0.0, None, 0.998, 0.930, 4.66, 1.29),
    PublishedRow("camera", "icyMiddle", "SplitCP", 0.0, None, 0.991, 0.859, 3.07, 0.85),
    PublishedRow("camera", "icySide", "LUCCa", 1.0, 339.1, 0.911, 0.915, 1.08, 1.13),
    PublishedRow("camera", "icyMain", "LUCCa", 1.0, 332.1, 0.901, 0.914, 1.02, 1.10),
    PublishedRow("camera", "icyMiddle", "LUCCa", 1.0, 288.4, 0.901, 0.909, 1.02, 1.13),
    PublishedRow("camera", "icySide", "OCULAR", 1.0, 208.1, 0.915, 0.901, 1.03, 1.02),
    PublishedRow("camera", "icyMain", "OCULAR", 1.0, 311.3, 0.904, 0.910, 1.02, 1.15),
    PublishedRow("camera", "icyMiddle", "OCULAR", 1.0, 278.6, 0.911, 0.906, 1.06, 1.06),
)

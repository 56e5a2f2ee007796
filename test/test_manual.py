"""The page of parameters."""

from pathlib import Path

from ocular_safety.parameters.manual import manual


def test_the_page_of_parameters_is_up_to_date():
    page = Path(__file__).parents[1] / "docs" / "parameters.md"
    assert page.read_text(encoding="utf-8") == manual(), (
        "run: python -m ocular_safety.parameters.manual > docs/parameters.md"
    )

"""The manual's examples, as written."""

import re
import textwrap
from pathlib import Path

import pytest
from conftest import ROBOT

from ocular_safety.parameters.files import load_parameters

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_library_example_slows_the_robot(capsys):
    exec(blocks("library.md", "python")[0], {})
    assert re.fullmatch(r"correct \[0.9\d .*\] obstacle in the envelope\n", capsys.readouterr().out)


@pytest.mark.parametrize("page", ["filter.md", "sensors.md"])
def test_parameter_examples_load(tmp_path, page):
    start = ROBOT.read_text(encoding="utf-8").partition("    observation_sources")[0]
    file = tmp_path / "robot.yaml"
    file.write_text(start + textwrap.indent(textwrap.dedent(blocks(page, "yaml")[0]), "    "))
    assert load_parameters(file) != load_parameters(ROBOT)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

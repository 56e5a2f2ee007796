"""The manual as written: its examples run, and all that it names exists."""

import ast
import re
import textwrap
from pathlib import Path

import pytest
import typer.main
from conftest import ROBOT

from ocular_safety.cli.main import app
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.parameters.catalogue import LISTS, catalogue
from ocular_safety.parameters.files import load_parameters

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def named(page):
    return str(page.relative_to(ROOT))


every_page = pytest.mark.parametrize("page", PAGES, ids=named)


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return [block for given, block in FENCED.findall(text) if given == language]


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def quoted(page):
    return [" ".join(each.split()) for each in re.findall(r"`([^`]+)`", prose(page))]


def test_the_library_example_slows_the_robot_until_it_is_calibrated(capsys):
    exec("".join(blocks("library.md", "python")), {})
    printed = r"correct \[0.9\d .*\] obstacle in the envelope\npass calibrated\n"
    assert re.fullmatch(printed, capsys.readouterr().out)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=named)
def test_python_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    module, names = ast.parse("".join(blocks(page, "python"))), {}
    if page.parent.name == "studies":  # their loops take minutes
        module.body = [each for each in module.body if not isinstance(each, ast.For)]
    exec(compile(module, str(page), "exec"), names)
    assert len(names) > 2


@pytest.mark.parametrize("page", ["cameras.md", "filter.md", "people.md", "sensors.md"])
def test_parameter_examples_load(tmp_path, page):
    start = ROBOT.read_text(encoding="utf-8").partition("    observation_sources")[0]
    file = tmp_path / "robot.yaml"
    file.write_text(start + textwrap.indent(textwrap.dedent(blocks(page, "yaml")[0]), "    "))
    assert load_parameters(file) != load_parameters(ROBOT)


def unknown_words(words, command):
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        if words[0] not in command.commands:
            return words[:1]
        command, words = command.commands[words[0]], words[1:]
    known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    options = re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(words))
    return [option for option in options if option not in {*known, "--help"}]


@every_page
def test_command_lines_name_real_commands_and_options(page):
    command, code = typer.main.get_command(app), "".join(blocks(page, "sh") + blocks(page, ""))
    lines = [*code.replace("\\\n", " ").splitlines(), *quoted(page)]
    calls = [call for line in lines for call in re.findall(r"ocular-safety ([^#]+)", line)]
    calls += [line for line in quoted(page) if line.split()[0] in command.commands]
    assert [word for call in calls for word in unknown_words(call.split(), command)] == []


@every_page
def test_parameters_and_files_that_are_named_exist(page):
    known = {name for listed in LISTS for name in catalogue({listed: ["NAME"]})}
    known |= {*catalogue({}, ArmParameters), "robot.yaml", "robot.bundle", "robot.html"}
    dotted = r"(?:robot|adaptation|camera|people|contact|NAME)\.[a-z_]+"
    parameters = {match[0] for each in quoted(page) if (match := re.match(dotted, each))}
    assert parameters - known == set()
    files = [each for each in quoted(page) if re.fullmatch(r"[a-z_/]+/\w+\.(py|yaml|urdf)", each)]
    folders = ROOT, ROOT / "ocular_safety"
    assert [file for file in files if not any((each / file).exists() for each in folders)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=named)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = prose(PAGES[0])
    assert [page for page in PAGES[1:] if f"({named(page)})" not in readme] == []

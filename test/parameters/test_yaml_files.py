"""YAML that would be misread, or would exhaust the reader."""

import pytest

from ocular_safety import InputError
from ocular_safety.parameters.yaml_files import parse_yaml

ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def test_what_only_looks_like_octal_a_time_or_a_date_stays_as_typed():
    assert parse_yaml("[010, 1:30, 2024-13-45, 10, 0.5]", "") == [
        "010",
        "1:30",
        "2024-13-45",
        10,
        0.5,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb:\xa02\nc: 3", "line 2: has a no-break space"),
        ("a:\n\xa0\xa0b: 2", "line 2: has a no-break space"),
        ("a:\n\tb: 2", "line 2: YAML allows no tab"),
        ("```yaml\na: 1\n```", "line 1: remove the ```"),
        ("a: 1\n---\na: 2", "line 2: a second document"),
        ("a: !!float x", "cannot read 'x'"),
        ("[" * 2000, "over the limit of 30 levels"),
        (ALIASES, "over the limit of 50,000 values"),
        ("&a [*a]", "over the limit of 50,000 values"),
    ],
    ids=range(9),
)
def test_a_refusal_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "robot.yaml")

"""Runs the command line in this process, which spares each test the imports."""

import contextlib
import io
import json
import sys
from unittest import mock

import pytest

from ocular_safety.cli.main import main


def _run(arguments):
    output = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["ocular-safety", *map(str, arguments)]),
        contextlib.redirect_stdout(output),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return ended.value.code, output.getvalue()


def output_of(*arguments):
    code, output = _run(arguments)
    assert code == 0
    return output


def json_of(*arguments):
    return json.loads(output_of(*arguments, "--json"), parse_constant=pytest.fail)


def error_of(*arguments):
    """The one line that the command fails with."""
    code, _ = _run(arguments)
    assert isinstance(code, str)
    assert "\n" not in code
    return code

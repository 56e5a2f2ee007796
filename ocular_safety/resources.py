"""Finds the data folders that ship with the package: `config`, `launch` and `sim`."""

from pathlib import Path

from ocular_safety.errors import InputError


def resource(relative: str) -> Path:
    """The path of a shipped file or folder, such as `sim/demo.bundle`. It need not exist yet."""
    # Links stay unresolved: those of colcon's --symlink-install lead out of the prefix.
    package = Path(__file__).absolute().parent
    if (package.parent / "package.xml").is_file():
        return package.parent / relative
    for prefix in package.parents:
        share = prefix / "share" / package.name
        if share.is_dir():
            return share / relative
    raise InputError(f"cannot find {relative}: no share/{package.name} above {package}")

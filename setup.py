"""Adds the data folders and, where the ROS wheels can build them, the messages to a pip install."""

import importlib.metadata
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Command, Distribution, setup

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

NAME = "ocular_safety"
ROOT = Path(__file__).resolve().parent
STAND_INS = ROOT / "cmake" / "stand_ins"
DATA_FOLDERS = ("config", "launch", "sim")


def obstacle_to_messages() -> str | None:
    """Why the messages cannot be generated on this machine, if they cannot."""
    libc, version = platform.libc_ver()
    if os.environ.get("ROS_DISTRO"):
        return "a ROS installation is sourced, and colcon builds them there"
    if platform.machine() != "x86_64" or libc != "glibc":
        return "the ROS wheels are for Linux on x86-64"
    if tuple(map(int, version.split(".")[:2])) < (2, 28) or sys.version_info >= (3, 14):
        return "the ROS wheels need glibc 2.28 or later and Python 3.10 to 3.13"
    for variable, default in (("CC", "cc"), ("CXX", "c++")):
        if not shutil.which((os.environ.get(variable) or default).split()[0]):
            return "there is no C or no C++ compiler"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Python's headers are missing"
    return None


def generator_requirements() -> list[str]:
    """The wheels that generate messages, at the versions that will load them."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    runtime = project["project"]["optional-dependencies"]["ros"]
    # rclpy's bootstrapper would restart every Python that the build runs.
    needed = [pin for pin in runtime if "rclpy" not in pin and "bootstrapper" not in pin]
    return [*needed, *project["dependency-groups"]["generators"]]


def stage_stand_in(folder: Path, work: Path) -> Path:
    """Makes a ROS package of a folder of interface files."""
    source = work / "src" / folder.name
    shutil.copytree(folder, source)
    shutil.copy(STAND_INS / "CMakeLists.txt", source)
    manifest = (ROOT / "package.xml").read_text(encoding="utf-8")
    manifest = manifest.replace(f"<exec_depend>{folder.name}</exec_depend>", "")
    (source / "package.xml").write_text(manifest.replace(NAME, folder.name), encoding="utf-8")
    return source


def generate(name: str, source: Path, work: Path) -> Path:
    """Builds one ROS package against the wheels, and returns the prefix that it is installed in."""
    # Under build isolation the wheels are not in sys.prefix.
    site_packages = importlib.metadata.distribution("ros-std-msgs").locate_file("")
    ros = Path(str(site_packages)).parents[2]
    build, prefix = work / "build" / name, work / "install" / name
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(ros),
        "CMAKE_PREFIX_PATH": str(ros),
        "PATH": os.pathsep.join([str(ros / "bin"), os.environ.get("PATH", os.defpath)]),
    }
    options = {
        "BUILD_TESTING": "OFF",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": prefix,
        "CMAKE_PROJECT_INCLUDE": ROOT / "cmake" / "ros_wheels.cmake",
        "PYTHON_INSTALL_DIR": "python",
        "Python3_EXECUTABLE": sys.executable,
        "STAND_IN": name,
    }
    configure = ["-S", str(source), "-B", str(build), "-GNinja", "-Wno-dev", "--no-warn-unused-cli"]
    configure += [f"-D{key}={value}" for key, value in options.items()]
    for arguments in (configure, ["--build", str(build), "--target", "install"]):
        subprocess.run(["cmake", *arguments], env=environment, check=True)
    return prefix


def copy_files(source: Path, pattern: str, target: Path) -> None:
    """Copies the files that match, keeping their relative paths."""
    for path in source.glob(pattern):
        if path.is_file() and path.suffix != ".pyc":
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)  # overwriting a library crashes whoever has it loaded
            shutil.copy(path, copy)


class InstallData(Command):
    """Lays files out as colcon does. This step also runs for an editable install."""

    def initialize_options(self) -> None:
        self.install_dir: str | None = None

    def finalize_options(self) -> None:
        self.set_undefined_options("install", ("install_data", "install_dir"))

    def get_outputs(self) -> list[str]:
        return []

    def run(self) -> None:
        prefix = Path(str(self.install_dir))
        editable = "editable_wheel" in self.distribution.commands
        if not editable:
            for folder in DATA_FOLDERS:
                copy_files(ROOT, f"{folder}/**/*", prefix / "share" / NAME)
        if OBSTACLE:
            self.warn(f"the ROS messages are left out: {OBSTACLE}")
            return
        with tempfile.TemporaryDirectory() as work:
            self.install_messages(Path(work), prefix, editable)

    def install_messages(self, work: Path, prefix: Path, editable: bool) -> None:
        site_packages = Path(self.get_finalized_command("install").install_platlib)
        folders = sorted(path for path in STAND_INS.iterdir() if path.is_dir())
        sources = {NAME: ROOT} | {folder.name: stage_stand_in(folder, work) for folder in folders}
        for name, source in sources.items():
            built = generate(name, source, work)
            copy_files(built, "lib/*.so", prefix)  # where the ROS wheels look for libraries
            # Beside the sources, the messages are found from the checkout's root too.
            target = (ROOT if editable and name == NAME else site_packages) / name
            if name == NAME:
                shutil.rmtree(target / "msg", ignore_errors=True)
            for pattern in ("*.so", "msg/*.py" if name == NAME else "**/*.py"):
                copy_files(built / "python" / name, pattern, target)


class Package(Distribution):
    """Tells setuptools about the files that `InstallData` adds."""

    def has_data_files(self) -> bool:
        return True

    has_data = has_data_files  # the name that an editable install asks by

    def has_ext_modules(self) -> bool:
        return not OBSTACLE


OBSTACLE = obstacle_to_messages()

setup(
    cmdclass={"install_data": InstallData},
    distclass=Package,
    setup_requires=[] if OBSTACLE else generator_requirements(),
)

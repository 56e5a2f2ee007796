"""The nodes that a robot's parameter files describe."""

import fnmatch
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from ocular_safety.errors import InputError
from ocular_safety.importing.settings import Found, Settings
from ocular_safety.parameters.yaml_files import read_nodes

MAX_FILES = 64
_SECTION = "ros__parameters"
_ANY_NODE = "**"
# Nav2's bringup puts the namespace here, which is what a relative name does.
_NAMESPACE_MARK = re.compile(r"^/?<robot_namespace>/")
_BASE_KINDS = {
    "diff_?drive": "differential",
    "mecanum|omni": "omni",
    "ackermann|bicycle|tricycle": "ackermann",
}


class Configuration:
    def __init__(self, files: Sequence[Path], namespace: str, warn: Callable[[str], None]) -> None:
        if len(files) > MAX_FILES:
            raise InputError(f"{len(files)} files are over the limit of {MAX_FILES}")
        self._warn, self._nodes = warn, dict[str, Settings]()
        self.namespace = namespace.strip("/")
        spaces = set()
        for file in files:
            entries = [entry for document in read_nodes(file) for entry in _entries(document)]
            entries = [entry for entry in entries if _SECTION in entry[0][:-1]]
            if not entries:
                warn(f"{file.name} has nothing under '{_SECTION}:', and was not used.")
            for path, value, line in entries:
                split = path.index(_SECTION)
                (space, name), key = _address(path[:split]), ".".join(path[split + 1 :])
                if space and self.namespace and not fnmatch.fnmatchcase(self.namespace, space):
                    continue
                if space and "*" not in space:
                    spaces.add(space)
                origin = f"{name}.{key} ({file.name}:{line})"
                node = self._nodes.setdefault(name, Settings(name, warn))
                node.written.setdefault(key, []).append(Found(value, origin))
        if not self._nodes:
            names = ", ".join(map(str, files))
            within = f" for the namespace {self.namespace}" if self.namespace else ""
            raise InputError(f"{names}: needs a node's name{within}, then '{_SECTION}:' below it")
        if len(spaces) > 1:
            raise InputError(
                f"the files have several namespaces ({', '.join(sorted(spaces))}): "
                "choose one with --namespace"
            )
        self.namespace = self.namespace or next(iter(spaces), "")
        self._share_wildcard()
        self.monitor = self._role("collision_monitor", "cmd_vel_in_topic")
        self.smoother = self._role("velocity_smoother", "smoothing_frequency|max_decel")
        self.controller = self._role("controller_server", "controller_plugins")
        self.mux = self._role("twist_mux", r"topics\..+\.priority")
        self.costmaps = [self.node("local_costmap"), self.node("global_costmap")]
        self.base, self.base_kind = self._base()

    def node(self, name: str) -> Settings:
        """Empty if the files do not describe it."""
        return self._nodes.get(name, Settings(name, self._warn))

    def having(self, pattern: str) -> list[Settings]:
        return [node for node in self._nodes.values() if node.matching(pattern)]

    def _share_wildcard(self) -> None:
        for key, found in self.node(_ANY_NODE).written.items():
            if key in ("enable_stamped_cmd_vel", "use_stamped", "odom_topic", "robot_base_frame"):
                for node in self._nodes.values():
                    node.written.setdefault(key, found)

    def _role(self, name: str, telltale: str) -> Settings:
        """The node of that name, or one that was renamed."""
        return self.node(name) or next(iter(self.having(telltale)), self.node(name))

    def _base(self) -> tuple[Settings, Found[str] | None]:
        """The ros2_control controller that drives the wheels, and the kind of robot it implies."""
        manager, bases = self.node("controller_manager"), {}
        for key in manager.matching(r"[^.]+\.type"):
            plugin = manager.text(key)
            for pattern, kind in _BASE_KINDS.items():
                if plugin and re.search(pattern, plugin.value, re.IGNORECASE):
                    bases[key.removesuffix(".type")] = Found(kind, plugin.origin)
        for node in self.having("left_wheel_names"):
            origin = node.written["left_wheel_names"][-1].origin
            bases.setdefault(node.name, Found("differential", origin))
        if not bases:
            return self.node(""), None
        name = next(iter(bases))
        if len(bases) > 1:
            self._warn(f"Of the drive controllers {', '.join(bases)}, only {name} was read.")
        return self.node(name), bases[name]


def _address(path: tuple[str, ...]) -> tuple[str, str]:
    """A section's namespace and node."""
    *space, name = [part for key in path for part in key.split("/") if part] or [_ANY_NODE]
    if space[-1:] == [name]:  # a costmap lives in a namespace of its own name
        space.pop()
    return "/".join(space), name


def _entries(
    node: yaml.Node, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any, int]]:
    """Each value, with the keys that lead to it and its line."""
    if not isinstance(node, yaml.MappingNode):
        yield path, _plain(node), node.start_mark.line + 1
        return
    own = {str(key.value) for key, _ in node.value}
    for key, value in node.value:
        if key.value != "<<":
            yield from _entries(value, (*path, str(key.value)))
            continue
        for merged in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
            for entry in _entries(merged, path):
                if own.isdisjoint(entry[0][len(path) :][:1]):
                    yield entry


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each) for each in node.value]
    return _NAMESPACE_MARK.sub("", node.value.strip()) if isinstance(node, yaml.ScalarNode) else {}

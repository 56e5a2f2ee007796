"""Lets a process receive megabytes in one message, which DDS loses with its default buffers."""

import contextlib
import os
import socket
from pathlib import Path

from ocular_safety.resources import resource

PROFILE_VARIABLES = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_PROFILE_FILES = "DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"
_WANTED, _ENOUGH = 32 << 20, 4 << 20  # bytes of a socket's buffer


def prefer_sockets() -> None:
    """To be called before the first node. A profile of the user's own is left to decide."""
    if not any(map(os.environ.get, PROFILE_VARIABLES)) and not any(
        map(os.path.isfile, _PROFILE_FILES)
    ):
        profile = os.fspath(resource("config/large_messages.xml"))
        os.environ.update(dict.fromkeys(PROFILE_VARIABLES, profile))


def widen_sockets() -> str:
    """To be called once the node exists. Returns advice, if Linux grants too little.

    No profile can do this, since ROS adds transports of its own when it keeps to localhost.
    """
    granted = []
    for link in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):  # it has been closed since
            if link.is_socket():
                with socket.socket(fileno=os.dup(int(link.name))) as each:
                    if each.type == socket.SOCK_DGRAM:
                        each.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _WANTED)
                        granted.append(each.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF))
    if min(granted, default=_ENOUGH) >= _ENOUGH:
        return ""
    return (
        f"messages over {min(granted) // 1000} kB may be lost: "
        f"run sysctl -w net.core.rmem_max={_WANTED}"
    )

"""Keeps a simulation's traffic away from any real robot."""

import errno
import functools
import os
import socket
import tempfile

from ocular_safety.ros.large_messages import PROFILE_VARIABLES

# Far from the low numbers that robots use, and clear of Linux's ephemeral ports.
_DOMAINS = range(215, 233)
_ROUTES_OUT = "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI", *PROFILE_VARIABLES


@functools.cache
def _claim_domain() -> tuple[int, socket.socket]:
    """The socket's name is the claim, which ends with this process."""
    claim = socket.socket(socket.AF_UNIX)
    for domain in _DOMAINS:
        try:
            claim.bind(f"\0ocular_safety/domain/{domain}")
        except OSError:
            continue
        return domain, claim
    raise OSError(errno.EADDRINUSE, f"{len(_DOMAINS)} simulations are running already")


@functools.cache
def _log_folder() -> tempfile.TemporaryDirectory[str]:
    """ROS would leave a file in the home folder for every process."""
    return tempfile.TemporaryDirectory(prefix="ocular_safety_", ignore_cleanup_errors=True)


def isolate() -> int:
    """Puts this process and its children on loopback, in a ROS domain of their own."""
    domain = _claim_domain()[0]
    for name in _ROUTES_OUT:
        os.environ.pop(name, None)
    os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    os.environ.setdefault("ROS_LOG_DIR", _log_folder().name)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    return domain

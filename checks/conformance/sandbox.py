"""Seals a scenario off from the network, and from the machine's own agents and their settings."""

import fcntl
import os
import socket
import struct
import subprocess
from pathlib import Path

# Clients read these whatever their home folder is.
SYSTEM_SETTINGS = [Path("/etc/claude-code"), Path("/etc/codex"), Path("/etc/gemini-cli")]
# libfaketime names files here by process id, and each scenario has the same ids.
SHARED_MEMORY = Path("/dev/shm")
SYSTEM_PATH = "/usr/bin:/bin"

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


class SealError(Exception):
    pass


def sealed(command: list[str]) -> list[str]:
    """The command in namespaces of its own. Whatever it starts ends when it does."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    namespaces = ["--net", "--pid", "--mount-proc", "--kill-child"]
    return ["unshare", *as_root, *namespaces, *command]


def require_namespaces() -> None:
    try:
        subprocess.run(sealed(["true"]), check=True, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise SealError("the clients are only run sealed, which takes Linux's unshare") from error
    except subprocess.CalledProcessError as error:
        raise SealError(
            f"the clients are only run sealed, and {error.stderr.strip()}. "
            "Allow user namespaces, or run as root; a container must be privileged"
        ) from error


def finish_sealing() -> None:
    """The first step of a command that `sealed` started. It fails in any other process."""
    if os.getpid() != 1 or has_network():
        raise SealError("this process is not sealed off, so no client will be run")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    for folder in [*SYSTEM_SETTINGS, SHARED_MEMORY]:
        if folder.is_dir():
            subprocess.run(["mount", "-t", "tmpfs", "empty", folder], check=True)


def has_network() -> bool:
    """Some kernels put idle tunnel devices in every namespace, so a route is what counts."""
    ipv4_routes = Path("/proc/net/route").read_text().splitlines()[1:]
    ipv6_table = Path("/proc/net/ipv6_route")
    ipv6_routes = ipv6_table.read_text().splitlines() if ipv6_table.exists() else []
    return bool(ipv4_routes) or any(route.split()[-1] != "lo" for route in ipv6_routes)

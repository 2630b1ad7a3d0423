"""A network with only loopback, where the system allows one.

Run as a script inside a new namespace, this file hands a listening socket out, and holds the namespace open.
"""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

SIOCSIFFLAGS = 0x8914
IFF_UP = 1


@contextmanager
def loopback() -> Iterator[tuple[socket.socket, list[str]]]:
    """Yields a listening socket, and the words that run a command on that socket's network."""
    if shutil.which("unshare") and shutil.which("nsenter"):
        is_root = os.geteuid() == 0
        ours, theirs = socket.socketpair()
        argv = ["unshare", "--net", *([] if is_root else ["--map-root-user"]), sys.executable, "-I", __file__]
        with subprocess.Popen(argv, stdin=theirs.fileno(), stderr=subprocess.DEVNULL) as holder, ours:
            theirs.close()
            _, descriptors, _, _ = socket.recv_fds(ours, 1, 1)
            if descriptors:
                as_user = [] if is_root else ["--user", "--preserve-credentials"]
                with socket.socket(fileno=descriptors[0]) as listener:
                    yield listener, [str(shutil.which("nsenter")), f"--target={holder.pid}", "--net", *as_user, "--"]
                return
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener, []


def _hold() -> None:
    with socket.socket(fileno=0) as parent:
        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            socket.send_fds(parent, [b"."], [listener.fileno()])
        parent.recv(1)


if __name__ == "__main__":
    _hold()

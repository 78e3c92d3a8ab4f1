"""Private networks and disks, made with Linux namespaces. They need no root."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from typing import Self

# For anyone but root, a user namespace lends the right to make the others.
AS_ROOT = os.geteuid() == 0


def system_program(name: str) -> str:
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    if not found:
        raise RuntimeError(f"{name} is not installed; scripts/test installs it")
    return found


class Namespace:
    """Of the kind `net` or `mount`. It lasts for its `with` block, or until this process dies."""

    def __init__(self, kind: str, beside: "Namespace | None" = None) -> None:
        self._kind = kind
        self._unshare = ["unshare", f"--{kind}"]
        if beside:
            self._unshare = [*beside.launcher, *self._unshare]
        elif not AS_ROOT:
            self._unshare.append("--map-root-user")

    def __enter__(self) -> Self:
        pipe = subprocess.PIPE
        command = [*self._unshare, "sh", "-c", "echo; exec cat"]
        self._holder = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        if not (self._holder.stdout and self._holder.stdout.readline()):
            said = self._holder.communicate()[1].decode()
            raise RuntimeError(f"cannot make a {self._kind} namespace: {said}")
        self.pid = self._holder.pid
        # Put before a command, this runs it in the namespace with the same process id.
        self.launcher = ["nsenter", f"--target={self.pid}", f"--{self._kind}"]
        if not AS_ROOT:
            self.launcher += ["--user", "--preserve-credentials"]
        return self

    def __exit__(self, *_: object) -> None:
        self._holder.communicate()

    def run(self, program: str, *arguments: str) -> None:
        subprocess.run([*self.launcher, system_program(program), *arguments], check=True)


class Link:
    """A cable between two network namespaces, whose ends have these addresses."""

    ADDRESSES = ("192.0.2.1", "192.0.2.2")

    def __init__(self, ends: Sequence[Namespace]) -> None:
        self._near, far = ends
        self._near.run("ip", *f"link add wire type veth peer name wire netns {far.pid}".split())
        for end, address in zip(ends, self.ADDRESSES):
            end.run("ip", "address", "add", f"{address}/24", "dev", "wire")
            end.run("ip", "link", "set", "wire", "up")

    def cut(self) -> None:
        """Neither end's connections are told."""
        self._near.run("ip", "link", "set", "wire", "down")

    def mend(self) -> None:
        self._near.run("ip", "link", "set", "wire", "up")

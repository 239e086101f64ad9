"""Servers as processes of their own, on 127.0.0.1."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

START_SECONDS = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Server:
    """Runs `command` while the block does. It can be killed and started again on the same port.

    It has started once it answers HTTP, or if `says` is given, once it has printed that.
    """

    def __init__(
        self, command: Sequence[object], port: int, env: Mapping[str, str], cwd: Path | None = None, says: str = ""
    ) -> None:
        self.command, self.port, self.env, self.cwd = list(map(str, command)), port, os.environ | env, cwd
        self.url, self.says = f"http://127.0.0.1:{port}", says

    def __enter__(self) -> "Server":
        self._log = tempfile.NamedTemporaryFile("a")
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)  # whatever it started
            self._log.close()

    @property
    def output(self) -> str:
        return Path(self._log.name).read_text()

    def start(self) -> None:
        said_before = len(self.output)
        self.process = subprocess.Popen(
            self.command, env=self.env, cwd=self.cwd, stdout=self._log, stderr=self._log, start_new_session=True
        )
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            if self.says in self.output[said_before:] if self.says else self._answers():
                return
            time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.output}")

    def _answers(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), START_SECONDS) as connection:
            connection.sendall(b"HEAD /static/ HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            connection.recv(1)
            return True
        return False

    def kill(self) -> None:
        """With SIGKILL, which gives it no chance to tidy up."""
        self.process.kill()
        self.process.wait()


def affectmap_server(*options: object, **env: str) -> Server:
    port = free_port()
    return Server([sys.executable, "-m", "affectmap", "serve", "--port", port, *options], port, env)


def affectmap_worker(**env: str) -> Server:
    return Server([sys.executable, "-m", "affectmap", "worker"], 0, env, says="Working")

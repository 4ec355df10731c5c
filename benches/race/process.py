"""Runs a program to its end, and measures it."""

import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path


def spawn(command: list[str], timeout: float, stdin: bytes = b"") -> tuple[float, int, bytes]:
    """Return wall seconds, peak megabytes and standard output."""
    with tempfile.TemporaryDirectory() as scratch:
        given, out, err, peak = (Path(scratch, name) for name in ("in", "out", "err", "peak"))
        given.write_bytes(stdin)
        measured = ["/usr/bin/time", "-f", "%M", "-o", str(peak), *command]
        with given.open("rb") as source, out.open("wb") as rows, err.open("wb") as messages:
            start = time.perf_counter()
            child = subprocess.Popen(measured, stdin=source, stdout=rows, stderr=messages, start_new_session=True)
        timer = threading.Timer(timeout, os.killpg, (child.pid, 9))
        timer.start()
        code = child.wait()
        seconds = time.perf_counter() - start
        timer.cancel()
        if code:
            raise RuntimeError(err.read_text(errors="replace").strip()[-300:] or "killed or timed out")
        return seconds, int(peak.read_text()) // 1024, out.read_bytes()

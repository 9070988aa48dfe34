"""Runs `newstrail analyze` for the dashboard's button: in a process of its own, one at a time."""

import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")


@dataclass(frozen=True)
class Progress:
    state: Literal["idle", "running", "done", "failed"] = "idle"
    message: str = ""
    share: float = 0.0


class Analyses:
    def __init__(self) -> None:
        self.progress = Progress()
        self._process: subprocess.Popen[str] | None = None
        self._starting = threading.Lock()

    def start(self, arguments: Sequence[str]) -> bool:
        """False if one is running already."""
        with self._starting:
            if self.progress.state == "running":
                return False
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "newstrail", "analyze", *arguments],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
            self.progress = Progress("running", "Starting")
        threading.Thread(target=self._follow, args=[self._process], daemon=True).start()
        return True

    def stop(self) -> None:
        """The earlier results stay in place."""
        if self._process:
            self._process.terminate()

    def _follow(self, process: subprocess.Popen[str]) -> None:
        with process:
            for line in filter(None, map(str.strip, process.stderr or ())):
                if step := STEP.fullmatch(line):
                    self.progress = Progress("running", step[3], int(step[1]) / (int(step[2]) + 1))
                else:
                    self.progress = replace(self.progress, message=line)
        if process.returncode == 0:
            self.progress = Progress("done", "The report is ready.", 1.0)
        elif process.returncode < 0:
            self.progress = Progress("failed", "The analysis was stopped, perhaps for lack of memory.")
        else:
            self.progress = Progress("failed", self.progress.message.removeprefix("Error: "))

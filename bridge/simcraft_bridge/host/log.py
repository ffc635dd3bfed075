"""Malmo's log. It holds what the script appends, since the client says all that it has to in its errors."""

import sys
import time
from pathlib import Path

from simcraft_bridge.clock import timestamp
from simcraft_bridge.host.world_state import Choice


class LoggingSeverityLevel(Choice):
    LOG_OFF, LOG_ERRORS, LOG_WARNINGS, LOG_INFO, LOG_FINE, LOG_TRACE, LOG_ALL = range(7)


class LoggingComponent(Choice):
    LOG_TCP, LOG_RECORDING, LOG_VIDEO, LOG_AGENTHOST, LOG_ALL_COMPONENTS = 1, 2, 4, 8, 31


class _Log:
    def __init__(self) -> None:
        self._file, self._level, self._components = "", 0, int(LoggingComponent.LOG_ALL_COMPONENTS)

    def setLogging(self, file: str, level: int) -> None:
        """Without a file, lines go to standard output."""
        self._file, self._level = file, level

    def setLoggingComponent(self, component: int, enabled: bool) -> None:
        self._components = self._components & ~component | component * enabled

    def appendToLog(self, level: int, message: str) -> None:
        if level > self._level or not self._components:
            return
        label = LoggingSeverityLevel(level).name.removeprefix("LOG_")
        line = f"{timestamp(time.time()):%Y-%b-%d %H:%M:%S.%f} P {label:<8} {message}".replace("\n", "") + "\n"
        if self._file:
            with Path(self._file).open("a", encoding="utf-8") as file:
                file.write(line)
        else:
            sys.stdout.write(line)


_log = _Log()
setLogging, setLoggingComponent, appendToLog = _log.setLogging, _log.setLoggingComponent, _log.appendToLog

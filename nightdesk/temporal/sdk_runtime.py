"""The Temporal SDK's runtime, of which a process has one."""

import logging
from functools import cache

from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig


@cache
def sdk_runtime() -> Runtime:
    """Sends the SDK core's messages through `logging`, and not straight to the terminal."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio.core"))
    return Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(LoggingConfig.default.filter, forwarding)))

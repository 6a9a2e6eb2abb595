"""Traces, metrics and logs. Commands import only `exporting` and `propagation`, which load OpenTelemetry on demand."""

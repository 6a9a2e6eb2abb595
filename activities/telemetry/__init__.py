"""Traces, metrics and logs. Only the `otlp_*` modules import OpenTelemetry, and only when its variables ask for it."""

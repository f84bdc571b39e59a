"""Exports traces and metrics as OTLP over HTTP. It is imported only if a collector is set."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from time import perf_counter

from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode
from opentelemetry.util.re import parse_env_headers

from store import telemetry

_NAME = "second-brain"
_SPANS = ("turn", "job", "send", "model_call")
_BUCKET_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_LAST_EXPORT_SECONDS = 0.5
"""How long an exit waits for the collector."""


@contextmanager
def exporting(endpoint: str, headers: str | None) -> Iterator[None]:
    """Export our own spans. The providers are not made global, since a library's spans might hold a user's words."""
    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)  # It would log each retry at a dead collector.
    sent_with = dict(parse_env_headers(headers, liberal=True)) if headers else None
    resource = Resource.create({"service.name": _NAME, "service.version": version(_NAME)})
    traces = TracerProvider(resource=resource, shutdown_on_exit=False)
    traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{endpoint}/v1/traces", headers=sent_with)))
    reader = PeriodicExportingMetricReader(OTLPMetricExporter(f"{endpoint}/v1/metrics", headers=sent_with))
    metrics = MeterProvider([reader], resource, shutdown_on_exit=False)
    tracer, meter = traces.get_tracer(_NAME), metrics.get_meter(_NAME)
    durations = {
        name: meter.create_histogram(
            f"secondbrain.{name}.duration", "s", explicit_bucket_boundaries_advisory=_BUCKET_SECONDS
        )
        for name in _SPANS
    }
    tokens = meter.create_counter("secondbrain.model_call.tokens", "{token}")

    @contextmanager
    def record(name: str, attributes: telemetry.Attributes) -> Iterator[telemetry.Attributes]:
        began = perf_counter()
        with tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False) as span:
            try:
                yield attributes
            except Exception as error:
                attributes["error.type"] = type(error).__name__
                raise
            finally:
                labels = {key: value for key, value in attributes.items() if isinstance(value, str)}
                durations[name].record(perf_counter() - began, labels)
                for kind in ("input", "output"):
                    if count := attributes.get(f"{kind}_tokens"):
                        tokens.add(int(count), labels | {"type": kind})
                span.set_attributes(attributes)
                span.set_status(StatusCode.ERROR if "error.type" in attributes else StatusCode.UNSET)

    telemetry.set_recorder(record)
    try:
        yield
    finally:
        telemetry.set_recorder(None)
        closers = [threading.Thread(target=provider.shutdown, daemon=True) for provider in (traces, metrics)]
        deadline = perf_counter() + _LAST_EXPORT_SECONDS
        for closer in closers:
            closer.start()
        for closer in closers:
            closer.join(max(0, deadline - perf_counter()))

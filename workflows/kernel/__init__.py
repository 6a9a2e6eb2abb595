"""The workflow's side of a step. The activity's side, which fingerprints and commits it, is `activities.edition.journal`."""

from workflows.kernel._calls import SPARE_ATTEMPTS, call, failure_of, outlasting, start

__all__ = ["SPARE_ATTEMPTS", "call", "failure_of", "outlasting", "start"]

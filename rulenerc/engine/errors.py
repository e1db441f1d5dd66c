"""The engine's errors that a caller can recover from."""

from __future__ import annotations

from rulenerc.diagnostics import RulenercError


class BatchTooLargeError(RulenercError):
    """A limit that depends on the size of the batch was passed, so fewer sentences at a time may succeed."""

"""Options for a `Learner` that works for another feature."""

from __future__ import annotations

import math
from dataclasses import fields, replace

from tracelore.learning.options import LearnOptions, SearchOptions


def delegated(options: SearchOptions) -> LearnOptions:
    """With no timeout, since the feature shares out its time through deadlines."""
    shared = {field.name: getattr(options, field.name) for field in fields(SearchOptions)}
    return replace(LearnOptions(**shared), timeout=math.inf)

"""Logs as short texts, to compare."""


def traces(log):
    return [str(trace) for trace in log]


def named(log):
    return {trace.name: str(trace) for trace in log}


def notes(log):
    return "\n".join(map(str, log.notes))

"""Monitoring text that arrives in chosen pieces."""

from tracelore.logic.options import MonitorOptions, SpecOptions
from tracelore.options import describe
from tracelore.queries.caller import Caller, called_by
from tracelore.queries.monitoring import Monitoring
from tracelore.traces.given_specs import any_specs, with_settings
from tracelore.traces.streams.options import StreamOptions


class Watched(Caller):
    """A finished run. With `alone`, each line is a batch of its own."""

    def __init__(self, specs, text, *, alone=False, complete=False, props=(), **options):
        def group(kind):
            fields = {info.field for info in describe(kind).values()}
            return kind(**{name: value for name, value in options.items() if name in fields})

        self.problems = []
        rules = with_settings(any_specs(specs), group(SpecOptions))
        self.run = Monitoring(rules, group(MonitorOptions), group(StreamOptions), props=props)
        chunks = text.encode().splitlines(keepends=True) if alone else [text.encode()]
        with called_by(self):
            batches = self.run.follow(chunks, complete=complete)
            self.batches = [list(reports) for reports in batches]
            self.run.conclude()
        self.reports = [report for batch in self.batches for report in batch]
        self.errors = [str(problem) for problem in self.problems if problem.is_error]

    def tell(self, problems):
        self.problems += problems

    def counts(self, spec=0):
        tally = self.run.monitor.tallies()[spec]
        return {verdict.value: count for verdict, count in tally.items() if count}

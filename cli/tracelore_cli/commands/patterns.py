"""`tracelore patterns`."""

from typing import Annotated

import typer

from tracelore_cli.flags import Catalogue, Json


def patterns(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Show these in full; declare and dwyer are all."),
    ] = None,
    catalogue: Catalogue = None,
    json: Json = False,
) -> None:
    """List the patterns that mine knows by name."""
    from tracelore.logic.patterns import catalogue as known
    from tracelore.traces.rule_files import read_own_patterns
    from tracelore.views.json.mine import patterns_json
    from tracelore.views.reports.patterns import catalogue as listing
    from tracelore.views.reports.patterns import in_full
    from tracelore_cli.drawing import draw
    from tracelore_cli.presenting import show_json

    own = list(read_own_patterns(catalogue or []))
    named = [pattern for name in names or [] for pattern in known.resolve(name, own)]
    listed = named or [*known.catalogue(), *own]
    if json:
        show_json(patterns_json(listed))
    else:
        draw(map(in_full, named) if named else listing(listed))

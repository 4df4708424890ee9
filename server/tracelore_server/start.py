"""The server's entry point."""

from __future__ import annotations

import logging

from tracelore_server.process import claim_standard_streams, favour_quick_replies


def serve() -> int:
    """Speak the protocol on the standard streams until the editor hangs up. Gives the status."""
    streams = claim_standard_streams()
    favour_quick_replies()
    # pygls warns whenever an editor cancels a request that was already answered.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    # Imported only now, since the protocol's many types load faster with fewer collections.
    from tracelore_server.protocol.handlers import new_server

    server = new_server()
    server.start_io(*streams)
    return server.protocol.exit_status

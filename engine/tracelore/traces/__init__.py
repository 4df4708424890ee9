"""Every reader and writer: of files, streams and objects, of traces, plans and specs."""

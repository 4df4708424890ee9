def has_header(head, options):
    return False

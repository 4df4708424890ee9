"""Mining the rules that traces follow."""

"""Methods for plans that record no decomposition, only the tasks that they were made for."""

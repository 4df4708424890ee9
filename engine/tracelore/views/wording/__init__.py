"""What terminal reports and pages both say, as plain text. There is a module for each report."""

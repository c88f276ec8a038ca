"""What turns results into pages: figures, reports, the Sphinx extension and the command line."""

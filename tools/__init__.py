"""Scripts that test the book itself. Run them from the project's root."""

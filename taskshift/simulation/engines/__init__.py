"""The engines. All draw from the law of ``dense``; the book's engines chapter derives them."""

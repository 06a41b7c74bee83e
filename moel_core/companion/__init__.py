"""What only the book needs. These modules require the `book` extra, and are not public API."""

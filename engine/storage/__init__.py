"""Reading and writing files: text, tables, atomic writes, locks, SQLite and versioned JSON."""

"""SQL, the authority on what has happened: tables, migrations, queries and the value store."""

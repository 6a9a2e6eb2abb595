"""Looking after the database: backups, copies, recovery and retention."""

"""Pure records, the policy and the editorial rules. Nothing here does I/O or reads a clock."""

"""What follows an approval: the outbox, withdrawals and rollbacks, and the dead letters."""

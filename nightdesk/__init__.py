"""What people touch: the commands, the operations behind them, and the embedded server."""

"""What each command takes. It imports its work only when it is run, so that `--help` is quick."""

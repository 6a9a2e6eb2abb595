"""The pure half of the kernel: what users declare, and what its workflows and activities say to each other."""

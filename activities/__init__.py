"""All outside work: the nodes, web fetching and the targets."""

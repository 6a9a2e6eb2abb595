"""An edition's side of the worker: one attempt at a node, what a node may use, and the nodes themselves."""

"""Pictures in Mermaid: the declared graph, a script's call sites, and what a run did."""

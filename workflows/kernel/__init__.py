"""The runtime of scripts. A script is replayed from its top, whereas an edition keeps its position in SQL."""

"""The runtime of scripts. An edition does not run on it: they are two runtimes on one core.

A script is replayed from its top, whereas an edition keeps its position in SQL. They share the journal, the value
store, the ledger and the code that sends.
"""

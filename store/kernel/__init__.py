"""Users' workflows in SQL. They share the editions' journal of finished work, and their ledger."""

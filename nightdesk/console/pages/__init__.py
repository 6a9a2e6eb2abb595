"""The console's pages and their forms. A GET changes nothing."""

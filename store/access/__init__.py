"""Who may use the console and the API, and the record of what people have done."""

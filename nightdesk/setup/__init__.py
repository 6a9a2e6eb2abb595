"""Setting a domain up and tuning it: what `init`, the console and the API share."""

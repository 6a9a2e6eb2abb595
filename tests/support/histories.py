async def everything_in(workflow):
    """A history as bytes. Its JSON form would hide each payload in base 64."""
    return b"".join(event.SerializeToString() for event in (await workflow.fetch_history()).events)

"""Small invented pages, for tests that choose the markup themselves."""

FERRY = "Harbour board restores the night ferry"
FERRY_TEXT = (
    "The harbour board voted on Tuesday to restore the night ferry to Gull Island. "
    "The service runs until midnight from the first week of May. "
    "Nurses on late shifts had been sleeping at the clinic since it was cut. "
    "The board expects fares to cover about a third of the cost. "
    "A second crew will be hired before the summer timetable begins."
)
ORCHARD = "Growers open a shared orchard press"
ORCHARD_TEXT = (
    "Twelve growers opened a shared orchard press at Miller's Cross on Saturday. "
    "Each of them used to drive apples two hours inland to have them juiced. "
    "The press was bought with a loan that is to be repaid over nine harvests. "
    "Households may bring their own fruit on Sundays in October. "
    "The pulp goes to a pig farm further down the valley."
)


def html(body, title="", head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def story(title=FERRY, text=FERRY_TEXT, head="", before="", after=""):
    return html(f"<article><h1>{title}</h1>{before}<p>{text}</p></article>{after}", title, head)

"""Common news beats, and the words that give each away.

A report on a senate vote seldom says "politics", and one about a chatbot need not say "AI". These tables are all that
the gate knows beyond the editor's own words, and all that lets an English line judge a Chinese article without a
model. They are model-written. Chinese is in Simplified form, which Traditional is folded into, and has Taiwan's words
beside the mainland's.
"""

from briefing.editorial.beats import economy, leisure, places, public_life, science
from briefing.editorial.beats.beat import Beat

PLACES = places.BEATS
BEATS = (*public_life.BEATS, *economy.BEATS, *science.BEATS, *leisure.BEATS, *PLACES)

_BY_FIRST_NAME = {beat.names.split()[0]: beat for beat in BEATS}

__all__ = ["BEATS", "PLACES", "Beat", "parts_of"]


def parts_of(beat: Beat) -> list[Beat]:
    return [_BY_FIRST_NAME[name] for name in beat.parts.split()]

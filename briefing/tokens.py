"""How many of a model's tokens a text is likely to take."""

from bisect import bisect_right
from itertools import accumulate

# Tokens for each character, from the code point at which a run of scripts starts. They are rounded from what the
# tokenizers of Qwen 2 and Llama 3 make of Django's and GNU's translations.
_TOKEN_RATES = {
    0x0000: 0.25,  # Latin
    0x0370: 1.0,  # Greek
    0x0400: 0.5,  # Cyrillic
    0x0530: 1.5,  # Armenian
    0x0590: 0.5,  # Hebrew and Arabic
    0x0900: 1.0,  # Devanagari
    0x0980: 1.5,  # The other scripts of South Asia
    0x0E00: 0.75,  # Thai
    0x0E80: 1.5,  # Lao, Burmese, Georgian, Ethiopic, Khmer and others
    0x1E00: 0.25,  # More Latin, and punctuation
    0x2C00: 0.75,  # Chinese, Japanese and Korean
}
_RATE_STARTS = list(_TOKEN_RATES)


def characters_within(tokens: int, text: str) -> int:
    """How much of the text's start is likely to fit in so many tokens. Hindi takes four times as many as English."""
    rates = (_TOKEN_RATES[_RATE_STARTS[bisect_right(_RATE_STARTS, ord(each)) - 1]] for each in text[: tokens * 4])
    return bisect_right(list(accumulate(rates)), tokens)

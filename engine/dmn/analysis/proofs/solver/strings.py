"""Strings as real numbers in the same order, which is all that comparing them needs."""

from bisect import bisect_left
from fractions import Fraction


class Strings:
    """Each string gets a place between those of its neighbours. The places between stand for all other strings."""

    def __init__(self) -> None:
        self.texts = [""]
        self.places = [Fraction(0)]

    def place(self, text: str) -> Fraction:
        at = bisect_left(self.texts, text)
        if at == len(self.texts):
            self._insert(at, text, self.places[-1] + 1)
        elif self.texts[at] != text:
            # The mediant grows by a digit for each tenfold of neighbours, where the mean would for every third one.
            low, high = self.places[at - 1 : at + 1]
            self._insert(at, text, Fraction(low.numerator + high.numerator, low.denominator + high.denominator))
        return self.places[at]

    def text(self, place: Fraction) -> str:
        """The string at a place. If there is none yet, one that fits is put there."""
        at = bisect_left(self.places, max(place, 0))
        if at < len(self.places) and self.places[at] == max(place, 0):
            return self.texts[at]
        low, high = self.texts[at - 1], self.texts[at] if at < len(self.texts) else None
        for text in ("other", "another", "something else", f"{low}x", f"{low}0", f"{low} ", f"{low}\0"):
            if low < text and (high is None or text < high):
                self._insert(at, text, place)
                return text
        return low

    def _insert(self, at: int, text: str, place: Fraction) -> None:
        self.texts.insert(at, text)
        self.places.insert(at, place)

"""What a file has to know of the target language: its code, its script and its direction."""

import regex
from babel.core import get_global, parse_locale

from beamscope.engine import languages

_EAST_ASIAN = {"Hans", "Hant", "Jpan", "Kore"}
_COMPLEX = {"Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu",
    "Knda", "Mlym", "Sinh"}  # fmt: skip
_LEFT_TO_RIGHT = regex.compile(r"(\p{bc=L}(?:[^\p{bc=R}\p{bc=AL}]*[\p{bc=L}\p{bc=EN}])?)")


class Language:
    def __init__(self, source: str, target: str) -> None:
        script = languages.script(target)
        self.code = _office_code(target)
        self.was_right_to_left, self.is_right_to_left = map(languages.is_right_to_left, (source, target))
        self.is_complex = self.is_right_to_left or script in _COMPLEX
        self._foreign = _LEFT_TO_RIGHT if self.is_right_to_left else None
        if script in _COMPLEX:
            letter = rf"[^\P{{L}}\p{{Script={script}}}]"
            self._foreign = regex.compile(rf"({letter}(?:\P{{Script={script}}}*(?:{letter}|[0-9]))?)")
        self.is_east_asian = script in _EAST_ASIAN

    def by_script(self, text: str) -> list[tuple[str, bool]]:
        """Its parts, and whether each is in the target's complex script.

        Latin words need runs of their own, or Word would reverse them or give them the other script's font.
        """
        if self._foreign is None:
            return [(text, False)]
        return [(part, index % 2 == 0) for index, part in enumerate(self._foreign.split(text)) if part]


def _office_code(code: str) -> str:
    """Office finds its dictionaries by language and region, such as de-DE, zh-TW or sr-Latn-RS."""
    language, region, script, *_ = parse_locale(code, sep="-")
    likely = get_global("likely_subtags")
    usual = likely.get(f"{language}_{script}") or likely.get(language) or language
    region = region or parse_locale(usual)[1]
    script = {"zh": None, "sr": script or "Cyrl"}.get(language, script)
    return "-".join(filter(None, (language, script, region)))

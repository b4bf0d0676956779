"""The formatting of Word's runs."""

from beamscope.engine.formats.office.looks import value_of
from beamscope.engine.formats.office.pieces import Element, Look
from beamscope.engine.formats.word.markup import attribute, name_of

_NOISE = {"lang", "noProof", "rtl", "cs"}
_COMPLEX_SCRIPT = {"bCs", "iCs", "szCs"}


class Looks:
    def __init__(self, is_complex_script: bool) -> None:
        self._noise = _NOISE if is_complex_script else _NOISE | _COMPLEX_SCRIPT
        self._known: dict[object, Look] = {}

    def of(self, properties: Element) -> Look:
        key = tuple([(each.tag, *each.items()) for each in properties.iterdescendants()])
        if (look := self._known.get(key)) is None:
            found = {(name_of(each.tag), value_of(each)) for each in properties.iterchildren("*")}
            look = frozenset(each for each in found if each[0] not in self._noise and each != ("rFonts", ""))
            self._known[key] = look
        return look


def revised(look: Look, revisions: tuple[Element, ...]) -> Look:
    return look | {(name_of(each.tag), attribute(each, "author")) for each in revisions}

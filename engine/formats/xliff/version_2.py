"""A <unit> of XLIFF 2. Each of its segments has a target and a state."""

from collections import Counter
from collections.abc import Mapping

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.xliff.content import Content, Scope
from beamscope.engine.formats.xliff.copies import is_copy
from beamscope.engine.formats.xliff.marks import Element, local, text_of, tokens_of
from beamscope.engine.formats.xliff.units import UnitPart, Written, XmlUnit, put, within

_OURS = "beamscope:"


class SegmentedUnit(XmlUnit):
    def read(self, scope: Scope) -> None:
        data = self.child(self.element, "originalData")
        original = {} if data is None else {each.get("id", ""): text_of(each) for each in data if local(each)}
        scope = Scope(scope.translate, scope.preserve, scope.resegment, original)
        kinds = (self.namespace + "segment", self.namespace + "ignorable")
        self._holders = [child for child in self.element if child.tag in kinds]
        segments = [holder for holder in self._holders if local(holder) == "segment"]
        number = 0
        for holder in self._holders:
            is_whole = holder.get("canResegment", "yes" if scope.resegment else "no") == "no"
            source, target = self.source_of(holder), self.child(holder, "target")
            content = Content(
                tokens_of(source), within(scope, source), [] if target is None else tokens_of(target)
            )
            is_draft = holder.get("state") == "initial"
            is_ours = holder.get("subState", "").startswith(_OURS)
            if is_draft and not is_ours and content.target == content.source:
                content.target = None  # Tools copy the source into a target that is yet to be translated.
            is_segment = local(holder) == "segment"
            content.is_empty |= not is_segment
            number += is_segment
            name = f"segment {number}" if len(segments) > 1 else ""
            is_confirmed = holder.get("state", "initial") != "initial"
            is_unconfirmed_copy = not (is_confirmed or is_ours) and is_copy(content)
            is_final = not (is_draft or is_unconfirmed_copy)
            self.parts.append(UnitPart(content, is_final, is_whole, name, is_unconfirmed_copy, is_confirmed))

    def write(self, translations: Mapping[int, Written], language: str) -> None:
        known = self._repeated("source") | self._repeated("target")
        for index, (holder, part) in enumerate(zip(self._holders, self.parts, strict=True)):
            source, content = self.source_of(holder), part.content
            if translation := translations.get(index):
                tokens = translation.tokens
                _mark(holder, translation)
            elif (content.is_empty or content.is_locked) and self.child(holder, "target") is None:
                tokens = content.tokens  # It may hold the other end of a translated segment's code.
            else:
                continue
            put(self.target_for(source, source, language), tokens, source, has_cp=True)
        if twice := self._repeated("target") - known:
            raise BeamscopeError(
                f"The file's own translation of another of its segments has the tag with id {min(twice)!r} "
                "already. Edit that segment too."
            )

    def _repeated(self, side: str) -> set[str]:
        """A translation may have moved a code into another segment, but an id stands once in a unit."""
        texts = (text for holder in self._holders for text in holder.iterchildren(self.namespace + side))
        ids = Counter(code.get("id") for text in texts for code in text.iterdescendants("{*}*"))
        return {own for own, count in ids.items() if own and count > 1}


def _mark(segment: Element, translation: Written) -> None:
    """The format has no state for "needs review". Editors take "translated" for confirmed."""
    if translation.state == "confirmed":
        segment.set("state", "translated")
        if "subState" in segment.attrib:
            del segment.attrib["subState"]
    else:
        segment.set("state", "initial")
        segment.set("subState", _OURS + ("edited" if translation.state == "edited" else "machine"))

"""A <trans-unit> of XLIFF 1.1 or 1.2. It has one target, and except in Trados one state."""

import re
from collections.abc import Mapping
from copy import deepcopy

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import STATES, State
from beamscope.engine.formats.xliff.content import Content, Scope
from beamscope.engine.formats.xliff.copies import is_copy
from beamscope.engine.formats.xliff.dialects import ToolState, tool_states, without_deletions
from beamscope.engine.formats.xliff.marks import PHRASE, PHRASE_TAG, Element, Token, fill, text_of, tokens_of
from beamscope.engine.formats.xliff.units import UnitPart, Written, XmlUnit, put, within

_UNTRANSLATED = ("new", "needs-translation")
_DONE = ("translated", "signed-off", "final")


class TransUnit(XmlUnit):
    def read(self, scope: Scope) -> None:
        self._source = self.source_of(self.element)
        self._segmented = self.child(self.element, "seg-source")
        target = self.child(self.element, "target")
        state = "" if target is None else target.get("state", "")
        self._is_dialect = bool(tool_states(self.element, None))
        self._is_phrase = self.element.get(PHRASE + "confirmed") is not None
        is_none = target is None or state in _UNTRANSLATED or not text_of(target).strip()
        self._target = None if is_none and not self._is_dialect else target
        self._tool_states: list[list[ToolState]] = []  # For each part.
        self._is_final = state in _DONE or not (
            state.startswith("needs-") or self.element.get("approved") == "no"
        )
        self._is_confirmed = state in _DONE or self.element.get("approved") == "yes"
        self._segments = self._usable_segments()
        scope = within(scope, self._source)
        self._sources = list(self._segments.values()) or [self._source]
        places = self._places(self._target)
        for source, own in zip(self._sources, places, strict=True):
            name = f"segment {len(self.parts) + 1}" if len(self._sources) > 1 else ""
            states = tool_states(self.element, source.get("mid")) if self._is_dialect else []
            self._add(source, own, self._scope_at(source, scope), name, states)
        self._subs: list[tuple[int, int]] = []  # Which segment, and which of its <sub> elements.
        for index, (source, own) in enumerate(zip(self._sources, places, strict=True)):
            for number, sub in enumerate(source.iter(self.namespace + "sub") if len(source) else ()):
                self._subs.append((index, number))
                twin, states = self._twin(sub, source, own), self._tool_states[index]
                self._add(sub, twin, self._scope_at(sub, scope), "text inside a tag", states)
        for part in self.parts if self._subs and not self._is_final else ():
            if part.content.target == part.content.source:
                part.content.target = None  # It was only copied, with the code or the text around it.

    def write(self, translations: Mapping[int, Written], language: str) -> None:
        after = self._source if self._segmented is None else self._segmented
        old = [None if own is None else deepcopy(own) for own in self._places(self._target)]
        target = self.target_for(self._source, after, language)
        if self._segments and any(own is None for own in old):
            fill(target, tokens_of(after))
        places = [place for place in self._places(target) if place is not None]
        with_subs = {self._subs[at - len(places)][0] for at in translations if at >= len(places)}
        is_rebuilt = any(own is None for own in old)
        for index, (source, place, own) in enumerate(zip(self._sources, places, old, strict=True)):
            content = self.parts[index].content
            if index in translations:
                self._require_no_typed_tag(translations[index].tokens)
                put(place, translations[index].tokens, source)
            elif own is not None and (
                content.target is not None or (self._is_dialect and index not in with_subs)
            ):
                if is_rebuilt:
                    fill(place, tokens_of(own))
            elif content.is_locked or content.is_empty or index in with_subs:
                fill(place, content.tokens)
            else:
                fill(place, [])
        self._write_subs(translations, places, old)
        self._mark_for_tool(translations)
        if not self._is_dialect or target.get("state"):
            self._mark(target, translations)

    def _require_no_typed_tag(self, tokens: list[Token]) -> None:
        for text in tokens if self._is_phrase else ():
            if isinstance(text, str) and (found := re.search(PHRASE_TAG, text)):
                raise BeamscopeError(f"Phrase would take its text {found[0]} for a tag.")

    def _mark_for_tool(self, translations: Mapping[int, Written]) -> None:
        """Where parts share a state, the least finished is marked last."""
        for index in sorted(translations, key=lambda index: -STATES.index(translations[index].state)):
            for state in self._tool_states[index]:
                state.mark(translations[index].state)

    def _write_subs(
        self, translations: Mapping[int, Written], places: list[Element], old: list[Element | None]
    ) -> None:
        subs = [list(source.iter(self.namespace + "sub")) for source in self._sources] if self._subs else []
        for at, (index, number) in enumerate(self._subs, len(places)):
            sub, source = subs[index][number], self._sources[index]
            place, own = (self._twin(sub, source, each) for each in (places[index], old[index]))
            if place is not None and at in translations:
                put(place, translations[at].tokens, sub)
            elif place is not None and own is not None:
                fill(place, tokens_of(own))
            elif at in translations:
                raise BeamscopeError("The file's own translation lacks the tag that holds this text. Add it.")

    def _mark(self, target: Element, translations: Mapping[int, Written]) -> None:
        states: list[State] = [translation.state for translation in translations.values()]
        for index, part in enumerate(self.parts):
            if index not in translations and not (part.content.is_locked or part.content.is_empty):
                states.append("confirmed" if part.content.target is not None and part.is_final else "edited")
        state = min(states, key=STATES.index)
        target.set("state", "translated" if state == "confirmed" else "needs-review-translation")
        if state in ("new", "machine"):
            target.set("state-qualifier", "mt-suggestion")
        elif "state-qualifier" in target.attrib:
            del target.attrib["state-qualifier"]
        if self.element.get("approved"):
            self.element.set("approved", "yes" if state == "confirmed" else "no")

    def _add(
        self, source: Element, target: Element | None, scope: Scope, name: str, states: list[ToolState]
    ) -> None:
        existing = [] if target is None else without_deletions(tokens_of(target, is_phrase=self._is_phrase))
        content = Content(tokens_of(source, is_phrase=self._is_phrase), scope, existing)
        is_confirmed, is_final = self._is_confirmed, self._is_final
        if states:
            is_confirmed = is_final = all(state.is_confirmed for state in states)
            content.is_locked |= not content.is_empty and any(state.is_locked for state in states)
        is_unconfirmed_copy = is_copy(content) and not is_confirmed
        is_final = is_final and not is_unconfirmed_copy
        is_segment = bool(self._segments or states)  # A tool has cut its text into segments already.
        self._tool_states.append(states)
        self.parts.append(UnitPart(content, is_final, is_segment, name, is_unconfirmed_copy, is_confirmed))

    def _scope_at(self, element: Element, scope: Scope) -> Scope:
        """With what the markers around it say."""
        translate = scope.translate
        if element is not self._source:
            for mark in reversed([element, *element.iterancestors(self.namespace + "mrk")]):
                translate = translate and mark.get("mtype") != "protected" and within(scope, mark).translate
        return Scope(translate, scope.preserve)

    def _usable_segments(self) -> dict[str, Element]:
        """None if the unit must be taken whole."""
        if self._segmented is None or not (segments := self._segments_in(self._segmented)):
            return {}
        words = _letters(self._source)
        if words != _letters(self._segmented) or words != "".join(map(_letters, segments.values())):
            self.notes.append("The segments do not add up to the source, which is translated whole")
            return {}
        if self._target is not None:
            own = self._segments_in(self._target)
            if own.keys() - segments.keys() or _letters(self._target) != "".join(map(_letters, own.values())):
                return {}
        return segments

    def _segments_in(self, parent: Element) -> dict[str, Element]:
        marks = [mark for mark in parent.iter(self.namespace + "mrk") if mark.get("mtype") == "seg"]
        by_mid = {mark.get("mid", ""): mark for mark in marks}
        return by_mid if len(by_mid) == len(marks) else {f"#{at}": mark for at, mark in enumerate(marks)}

    def _places(self, target: Element | None) -> list[Element | None]:
        """Where each segment stands in a target."""
        if not self._segments:
            return [target]
        own = {} if target is None else self._segments_in(target)
        return [own.get(mid) for mid in self._segments]

    def _twin(self, sub: Element, source: Element, target: Element | None) -> Element | None:
        """The <sub> of a target that stands in the same code."""
        if target is None:
            return None
        ours, theirs = (
            [each for each in root.iter(sub.tag) if _holder(each) == _holder(sub)]
            for root in (source, target)
        )
        return dict(zip(ours, theirs, strict=False)).get(sub)


def _holder(sub: Element) -> tuple[str, str | None]:
    code = next(sub.iterancestors())
    return code.tag, code.get("id")


def _letters(element: Element) -> str:
    """Without white space, or the native text of codes, which may stand between segments."""
    return "".join("".join(token.split()) for token in tokens_of(element) if isinstance(token, str))

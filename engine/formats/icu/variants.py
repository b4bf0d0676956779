"""An ICU message as whole sentences, one for each case that the target language tells apart, and back.

"You have {n, plural, one {a book} other {# books}}." has the variants "You have a book." and
"You have # books.". Its translation is written with the choice outermost, as ICU recommends, so each
variant may have its own word order. Nothing here depends on the file that holds the message.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple, TypeAlias

from babel import Locale
from babel.plural import PluralRule

from beamscope.engine import languages
from beamscope.engine.formats.icu.syntax import (
    CATEGORIES,
    Argument,
    Choice,
    Count,
    IcuError,
    Part,
    Switch,
    parse,
    quote,
)
from beamscope.engine.formats.plural_samples import Number, best_sample, numbers_written

MOST_VARIANTS = 1000

_EVERYDAY = range(1001)
_MILLION = 1_000_000
_RARE = (Decimal("2.5"), _MILLION)  # Some categories hold only fractions, or only millions.


class SwitchCase(NamedTuple):
    """One way in which a switch can go."""

    selector: str  # In the translation.
    number: Number | None = None  # A value of the argument that leads here. None in a select.


Cases: TypeAlias = dict[Switch, SwitchCase]  # From the outermost.


@dataclass(frozen=True)
class Variant:
    cases: Cases
    source: str  # An ICU message without choices, to stand in the innermost case's branch.

    @property
    def key(self) -> str:
        return "/".join(case.selector for case in self.cases.values())

    @property
    def in_plural(self) -> bool:
        """Whether "#" is a placeholder in it."""
        return next(reversed(self.cases)).kind != "select"

    @property
    def description(self) -> str:
        return ", ".join(f"{switch.name}: {case.selector}" for switch, case in self.cases.items())

    def samples(self) -> dict[str, str]:
        """A number that leads to this variant, by each way to write a placeholder for it."""
        found: dict[str, str] = {}
        for switch, case in self.cases.items():
            if case.number is not None:
                # Models regroup the digits of millions, and inflect after them as after any plural.
                is_huge = case.number >= _MILLION
                number = best_sample(_EVERYDAY, set()) + switch.offset if is_huge else case.number
                found |= dict.fromkeys(_spellings(switch), str(number))
                found["#"] = str(number - switch.offset)
        return found

    def synonyms(self) -> list[list[str]]:
        """Groups of placeholders that show the same number."""
        *outer, innermost = self.cases
        is_counted = self.in_plural and not innermost.offset
        return [*map(_spellings, outer), [*_spellings(innermost), *(["#"] if is_counted else [])]]


class IcuMessage:
    """Raises IcuError for a message that cannot be taken apart.

    The cases of an `existing` translation are among the variants, so that rewriting it loses none.
    `codes` are characters in the text that stand for a file's own placeholders, which may show a number.
    """

    def __init__(self, text: str, source: str, target: str, existing: str = "", codes: str = "") -> None:
        self._codes = codes
        self._before, inner, self._after = text.partition(text.strip())
        self._source, self._existing = parse(inner), parse(existing.strip())
        self._source_locale = _locale(source) or Locale("en")
        self._target_locale = _locale(target) or self._source_locale
        self._written_numbers = numbers_written(" ".join(_texts(self._source)))
        self.variants = list(islice(self._expand({}), MOST_VARIANTS + 1))
        if len(self.variants) > MOST_VARIANTS:
            raise IcuError(f"has more than {MOST_VARIANTS:,} combinations of branches")

    def split(self, translation: str) -> list[str]:
        """For each variant, what a whole translation shows in that case."""
        parts = parse(translation.strip())
        known = {(switch, case.selector) for each in self.variants for switch, case in each.cases.items()}
        for choice in _choices(parts, {}, self._target_locale):
            for selector in choice.branches:
                if (choice.switch, selector) not in known and selector not in CATEGORIES:
                    raise IcuError(f"has a branch that its source does not lead to: {selector}")
        return [_written(parts, variant.cases, self._target_locale) for variant in self.variants]

    def lacks_category(self, variant: Variant) -> bool:
        """Whether the existing translation falls back on "other" for everyday numbers of another category."""
        return any(
            (case := variant.cases[choice.switch]).selector in CATEGORIES
            and case.selector not in choice.branches
            and case.number in _EVERYDAY
            for choice in _choices(self._existing, variant.cases, self._target_locale)
        )

    def join(self, texts: Sequence[str]) -> str:
        """The whole message, from a text for each variant that is written as its `source` is."""
        paths = [list(variant.cases.items()) for variant in self.variants]
        return self._before + _nested(list(zip(paths, texts, strict=True)), 0) + self._after

    def _expand(self, cases: Cases) -> Iterator[Variant]:
        choices = [
            *_choices(self._source, cases, self._source_locale),
            *_choices(self._existing, cases, self._target_locale),
        ]
        undecided = [choice.switch for choice in choices if choice.switch not in cases]
        if not undecided:
            yield Variant(cases, _written(self._source, cases, self._source_locale))
            return
        # Only "#" can show a number less its offset, and only in the innermost plural.
        switch = min(undecided, key=lambda switch: switch.offset != 0)
        selectors = [key for choice in choices if choice.switch == switch for key in choice.branches]
        selectors = list(dict.fromkeys(selectors))
        if switch.kind == "select":
            found = [SwitchCase(key) for key in sorted(selectors, key=lambda key: key == "other")]
        else:
            found = self._plural_cases(switch, selectors, cases)
        for case in found:
            yield from self._expand(cases | {switch: case})

    def _plural_cases(self, switch: Switch, selectors: list[str], outer: Cases) -> list[SwitchCase]:
        """The exact numbers that are named, and then the target language's categories."""
        exact = [SwitchCase(key, _exact(key)) for key in selectors if key.startswith("=")]
        named = {case.number for case in exact}
        taken = self._written_numbers | {case.number for case in outer.values() if case.number is not None}
        found = []
        for category, counts in _categories(self._target_locale, switch.kind).items():
            free = [count for count in counts if count + switch.offset not in named]
            if not free and category not in selectors:
                continue
            free = free or counts
            sample = best_sample(free, taken)
            if 1 in free and category != "other":
                rest = [count for count in free if count != 1 and count in _EVERYDAY]
                if not rest or self._singular_serves(switch, sample, outer):
                    sample = 1
                else:  # "one book" cannot stand for French 0 or Russian 21, which are "one" too.
                    apart, sample = (0, 1) if rest == [0] else (1, sample)
                    if not self._existing:
                        exact.append(SwitchCase(f"={apart + switch.offset}", apart + switch.offset))
            found.append(SwitchCase(category, sample + switch.offset))
        return exact + found

    def _singular_serves(self, switch: Switch, count: Number, outer: Cases) -> bool:
        """Whether the source's text for 1 shows the number, or that for `count` does not either."""

        def shows_number(value: Number) -> bool:
            cases = outer | {switch: SwitchCase("", value + switch.offset)}
            placeholders = (Count(switch), *map(Argument, _spellings(switch)))
            return any(part in placeholders for part in _walk(self._source, cases, self._source_locale))

        def codes_shown(value: Number) -> int:
            cases = outer | {switch: SwitchCase("", value + switch.offset)}
            texts = [
                part for part in _walk(self._source, cases, self._source_locale) if isinstance(part, str)
            ]
            return sum(map("".join(texts).count, self._codes))

        return shows_number(1) or not (shows_number(count) or codes_shown(count) > codes_shown(1))


def plural_categories(language: str, kind: str = "plural") -> Mapping[str, list[Number]]:
    """A language's CLDR categories, each with numbers that take it. Empty if its rules are not known."""
    locale = _locale(language)
    return _categories(locale, kind) if locale else {}


def _locale(language: str) -> Locale | None:
    return languages.locale(language) or languages.locale(languages.base(language))


def _rule(locale: Locale, kind: str) -> PluralRule:
    return locale.ordinal_form if kind == "selectordinal" else locale.plural_form


@cache
def _categories(locale: Locale, kind: str) -> Mapping[str, list[Number]]:
    """A language's CLDR categories, in their usual order, each with numbers that take it."""
    rule = _rule(locale, kind)
    found: dict[str, list[Number]] = {}
    for number in _EVERYDAY:
        found.setdefault(rule(number), []).append(number)
    for rare in _RARE:
        found.setdefault(rule(rare), [rare])
    return {category: found[category] for category in CATEGORIES if category in found}


def _exact(selector: str) -> Number:
    return Decimal(selector[1:]) if "." in selector else int(selector[1:])


def _spellings(switch: Switch) -> list[str]:
    return [f"{{{switch.name}{style}}}" for style in (", number", ",number", "")]


def _branch(choice: Choice, case: SwitchCase, locale: Locale) -> list[Part]:
    """The branch that a message in this language takes."""
    selector = case.selector
    if case.number is not None and not (selector in choice.branches and selector.startswith("=")):
        selector = _rule(locale, choice.switch.kind)(case.number - choice.switch.offset)
    return choice.branches.get(selector, choice.branches["other"])


def _walk(parts: list[Part], cases: Cases, locale: Locale) -> Iterator[Part]:
    """The parts that may be shown, in order. A choice that the cases leave open gives all its branches."""
    for part in parts:
        yield part
        if isinstance(part, Choice):
            case = cases.get(part.switch)
            for branch in [_branch(part, case, locale)] if case else part.branches.values():
                yield from _walk(branch, cases, locale)


def _choices(parts: list[Part], cases: Cases, locale: Locale) -> list[Choice]:
    return [part for part in _walk(parts, cases, locale) if isinstance(part, Choice)]


def _texts(parts: list[Part]) -> list[str]:
    return [part for part in _walk(parts, {}, Locale("en")) if isinstance(part, str)]


def _written(parts: list[Part], cases: Cases, locale: Locale) -> str:
    """What the parts show in these cases, as the branch of the innermost must write it."""
    if not cases:
        raise IcuError("has its plural or select within apostrophes, which make it plain text")
    innermost = next(reversed(cases))
    written, text = "", ""
    for part in [*_walk(parts, cases, locale), Argument("")]:
        if isinstance(part, str):
            text += part
        elif isinstance(part, Choice):
            if part.switch not in cases:
                raise IcuError(f"has an unexpected choice by {part.switch.name}")
        else:
            written += quote(text, in_plural=innermost.kind != "select") + _placeholder(part, innermost)
            text = ""
    return written


def _placeholder(part: Argument | Count, innermost: Switch) -> str:
    if isinstance(part, Argument):
        return part.written
    if part.switch == innermost:
        return "#"
    if part.switch.offset:
        raise IcuError("has two plurals with offsets, which ICU cannot nest")
    return _spellings(part.switch)[0]


def _nested(leaves: list[tuple[list[tuple[Switch, SwitchCase]], str]], depth: int) -> str:
    """The choice among texts whose paths of cases agree up to `depth`."""
    path, text = leaves[0]
    if depth == len(path):
        return text
    switch = path[depth][0]
    offset = f"offset:{switch.offset} " if switch.offset else ""
    groups = groupby(leaves, lambda leaf: leaf[0][depth][1].selector)
    branches = " ".join(f"{selector} {{{_nested(list(group), depth + 1)}}}" for selector, group in groups)
    return f"{{{switch.name}, {switch.kind}, {offset}{branches}}}"

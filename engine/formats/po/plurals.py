"""Which source each form of a gettext plural is made from, and which number a model is shown in it."""

import regex

from beamscope.engine.formats.plural_samples import best_sample, numbers_written
from beamscope.engine.formats.po.message import Message
from beamscope.engine.formats.po.syntax import directives, placeholder
from beamscope.engine.text.tagged import TAG, Side, Tag, plain

_FEW = 4  # msgfmt lets a form leave the number out only if so few numbers take it.
_NAMED_COUNT = regex.compile(r"(?i)count|num|cnt|^\W*L?n\W*[sd]?$")
_NUMERIC = regex.compile(r"^%(?!\{).*[diu]$|:,?[dn]\}$")
_WORD = regex.compile(r"\p{L}+")
_NEXT_WORDS = regex.compile(r"(?: \p{L}+){1,3}")


def form_of(numbers: list[int], singular: Message, plural: Message, flags: tuple[str, ...]) -> Message:
    """The source of the form that these numbers take, with one of them as the sample for its count."""
    is_singular = _takes_singular(numbers, singular, plural, flags)
    message = singular if is_singular else plural
    count = _count_in(plural, singular)
    if not (numbers and count):
        return message
    taken = numbers_written(plain(message.marked.source))
    sample = 1 if is_singular else best_sample(numbers, taken)
    # Placeholders without names are written alike, so the count is known by its rank among them.
    alike = [tag for tag, text in plural.marked.written.items() if text == plural.marked.written[count]]
    own = [tag for tag, text in message.marked.written.items() if text == plural.marked.written[count]]
    if len(own) != len(alike):
        return message
    return message.with_samples({own[alike.index(count)]: str(sample)})


def _count_in(plural: Message, singular: Message) -> str | None:
    """The tag of the placeholder most likely to hold the count. The file does not say which does."""
    marked = plural.marked
    singular_words = set(_WORD.findall(singular.marked.source))

    def evidence(tag: str) -> tuple[bool, ...]:
        following = marked.source.partition(tag)[2]
        without_pairs = TAG.sub(lambda t: t[0] if Tag.of(t[0]).side is Side.ALONE else "", following)
        found = _NEXT_WORDS.match(without_pairs)
        changed = [word for word in (found[0].split() if found else ()) if word not in singular_words]
        written = marked.written[tag]
        is_named, is_numeric = bool(_NAMED_COUNT.search(written)), bool(_NUMERIC.search(written))
        return (
            bool(changed) and (is_named or is_numeric),
            written not in singular.marked.written.values(),
            any(word.endswith("s") for word in changed),  # A plural noun, not "are" or "have".
            is_named,
            is_numeric,
            bool(changed),
        )

    tags = [tag for tag in marked.written if marked.codes[Tag.of(tag).number].is_word]
    return max((tag for tag in tags if any(evidence(tag))), key=evidence, default=None)


def _takes_singular(numbers: list[int], singular: Message, plural: Message, flags: tuple[str, ...]) -> bool:
    """Russian's first form is also for 21, so it cannot be made from "One file", which has no number."""
    if 1 not in numbers or 2 in numbers:
        return False
    one, many = (
        directives(each.text, flags) or [code.label for code in each.marked.codes.values() if code.is_word]
        for each in (singular, plural)
    )
    fixed, all_fixed = (
        [text for text in each if placeholder(text, is_date=False).is_fixed] for each in (one, many)
    )
    if set(one) == set(many) and fixed == all_fixed:
        return True
    omitted = set(many) - set(one)
    is_allowed = (
        not flags
        or (  # What msgfmt allows depends on the format.
            fixed == all_fixed[: len(fixed)]
            and not any("$" in text for text in one)  # C allows no gap among numbered arguments.
            and not (all_fixed and {"python-format", "ruby-format", "lua-format"} & set(flags))
            and ("qt-format" not in flags or omitted <= {"%n", "%Ln"})
        )
    )
    return len(numbers) <= _FEW and set(one) <= set(many) and len(omitted) <= 1 and is_allowed

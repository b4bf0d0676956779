"""A JSON file's messages as forms to translate: a string, i18next's plural keys, or ICU's variants."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from beamscope.engine.formats.icu.syntax import CATEGORIES
from beamscope.engine.formats.icu.variants import IcuMessage, plural_categories
from beamscope.engine.formats.json.messages import ArbVariant, JsonMessage, JsonVariant
from beamscope.engine.formats.json.values import KeyPath, Value
from beamscope.engine.formats.po.message import Message
from beamscope.engine.formats.po.plurals import form_of

_PLURAL_KEY = re.compile(rf"(.+?(_ordinal)?)_({'|'.join(CATEGORIES)})")


class Form(NamedTuple):
    message: Message
    case: str = ""  # Which of its entry's forms it is.
    description: str = ""


@dataclass
class Entry:
    """A string of the file. With `new_key`, it is a plural form that is added before `value`."""

    value: Value
    forms: list[Form]
    join: Callable[[Sequence[str]], str] = field(default="".join)  # The string, from a text for each form.
    new_key: str = ""
    stem: str = ""  # What the keys of a plural's forms share.


def icu_entry(value: Value, source: str, target: str, *, is_arb: bool) -> Entry:
    """Raises IcuError if the message cannot be taken apart."""
    # Flutter's apostrophes are plain text, which for ICU they are when doubled.
    icu = IcuMessage(value.text.replace("'", "''") if is_arb else value.text, source, target)
    kind = ArbVariant if is_arb else JsonVariant
    forms = [Form(kind(variant, ()), variant.key, variant.description) for variant in icu.variants]
    if is_arb:
        return Entry(value, forms, lambda texts: icu.join(texts).replace("''", "'"))
    return Entry(value, forms, icu.join)


def plural_entries(value: Value, by_path: Mapping[KeyPath, Value], target: str) -> list[Entry]:
    """For an i18next key such as "files_one". The forms that only the target language has go with "_other".

    Empty for any other key.
    """
    key = _PLURAL_KEY.fullmatch(str(value.path[-1])) if value.path else None
    if key is None:
        return []
    stem, is_ordinal, own = key.groups()
    given = {each: by_path.get((*value.path[:-1], f"{stem}_{each}")) for each in CATEGORIES}
    one, other = given["one"], given["other"]
    if other is None or not (one or "count" in other.text):
        return []
    categories = plural_categories(target, "selectordinal" if is_ordinal else "plural")
    singular, plural = JsonMessage((one or other).text), JsonMessage(other.text)

    def form(category: str) -> Form:
        numbers = [n for n in categories.get(category, []) if isinstance(n, int) and n <= 1000]
        if category == own and own != "one":
            message = form_of(numbers, JsonMessage(value.text), JsonMessage(value.text), ())
        else:
            message = form_of(numbers, singular, plural, ()) if category in categories else singular
        return Form(message, description=f"For {', '.join(map(str, numbers[:4]))}" if numbers else "")

    missing = [each for each in categories if given[each] is None] if own == "other" else []
    added = [Entry(value, [form(each)], new_key=f"{stem}_{each}", stem=stem) for each in missing]
    return [*added, Entry(value, [form(own)], stem=stem)]

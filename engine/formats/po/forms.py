"""A PO entry's forms, each of which is a unit: the message, its plural forms, or its ICU variants."""

from typing import NamedTuple

from beamscope.engine.formats.icu.syntax import IcuError
from beamscope.engine.formats.icu.variants import IcuMessage
from beamscope.engine.formats.po import syntax as po_syntax
from beamscope.engine.formats.po.entries import PoEntry
from beamscope.engine.formats.po.message import Message, VariantMessage
from beamscope.engine.formats.po.plurals import form_of


class Form(NamedTuple):
    key: str
    message: Message
    existing: str  # The file's translation, as it is written.
    description: str = ""
    needs_review: bool = False  # Even if the entry is not fuzzy.


class EntryForms(NamedTuple):
    entry: PoEntry
    forms: list[Form]
    icu: IcuMessage | None = None  # Which joins the forms into one msgstr.


def single_form(number: str, entry: PoEntry) -> EntryForms:
    return EntryForms(entry, [Form(number, Message(entry.fields["msgid"], entry.formats), entry.targets[0])])


def plural_forms(number: str, entry: PoEntry, numbers_by_form: list[list[int]]) -> EntryForms:
    singular, plural = (Message(entry.fields[name], entry.formats) for name in ("msgid", "msgid_plural"))
    existing = dict(enumerate(entry.targets))
    forms = [
        Form(
            f"{number}.{index}",
            form_of(numbers, singular, plural, entry.formats),
            existing.get(index, ""),
            f"Plural form {index + 1} of {len(numbers_by_form)}{_examples(numbers)}",
        )
        for index, numbers in enumerate(numbers_by_form)
    ]
    return EntryForms(entry, forms)


def icu_forms(number: str, entry: PoEntry, source: str, target: str) -> EntryForms:
    """Raises IcuError if the message or its translation cannot be taken apart."""
    text, translation = entry.fields["msgid"], entry.targets[0]
    flags = tuple(flag for flag in entry.formats if "icu" not in flag and not _claims_braces(flag))
    if any(po_syntax.placeholder(each, is_date=False).is_fixed for each in po_syntax.directives(text, flags)):
        raise IcuError("has unnumbered placeholders, which cannot be repeated in each branch")
    icu = IcuMessage(text, source, target, translation)
    forms = [
        Form(
            f"{number}:{variant.key}",
            VariantMessage(variant, flags),
            existing,
            variant.description,
            icu.lacks_category(variant),
        )
        for variant, existing in zip(icu.variants, icu.split(translation), strict=True)
    ]
    return EntryForms(entry, forms, icu)


def _claims_braces(flag: str) -> bool:
    """Whether a format gives braces or apostrophes a meaning, where ICU's must hold."""
    return bool(set("{'") & set(po_syntax.syntax_of((flag,)).doubled))


def _examples(numbers: list[int]) -> str:
    more = ", …" if len(numbers) > 4 else ""
    return f", for {', '.join(map(str, numbers[:4]))}{more}" if numbers else ""

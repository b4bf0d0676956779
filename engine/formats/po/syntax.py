"""How programs write placeholders, by the format flags of gettext."""

from functools import cache
from typing import NamedTuple

import regex

from beamscope.engine.text.tagged import Code


class Syntax(NamedTuple):
    pattern: str
    doubled: str = ""  # The characters that stand twice where they mean themselves.


_ARGUMENT = r"%(?:\d+\$|\([^()]*\))?"
_SIZE = r"(?:\*(?:\d+\$)?|\d++)?(?:\.(?:\*(?:\d+\$)?|\d*))?(?:hh|ll|[hlLqjzt])?"
_C = rf"{_ARGUMENT}[-+ #0',I]*+{_SIZE}(?:<PRI\w+>|[a-zA-Z@])"
_BRACES = Syntax(r"\{[^{}]*+(?:\{[^{}]*+\}[^{}]*+)*+\}", "{}")
_LISP = Syntax(r"~(?:[-+\d,#vV]|'.)*[:@]*[\s\S]", "~")


def _printf(own: str = "(?!)") -> Syntax:
    return Syntax(rf"{own}|{_C}|%\S", "%")


_SYNTAXES = {
    **dict.fromkeys(("python-brace", "csharp", "c++", "rust"), _BRACES),
    **dict.fromkeys(("lisp", "scheme"), _LISP),
    **dict.fromkeys(("qt", "qt-plural"), Syntax(r"%L?(?:\d\d?|n)")),
    **dict.fromkeys(("kde", "kde-kuit"), Syntax(r"%[1-9]\d*")),
    **dict.fromkeys(("ycp", "smalltalk"), Syntax(r"%[1-9]", "%")),
    "java": Syntax(rf"{_BRACES.pattern}|'[^']+'?|[{{}}]", "'"),
    "perl-brace": Syntax(r"\{[A-Za-z_]\w*\}"),
    "sh": Syntax(r"\$(?:\{\w+\}|[A-Za-z_][A-Za-z_0-9]*)?"),
    "boost": _printf(r"%\d+%|%\|[^|]*\|"),
    "ruby": _printf(r"%\{\w+\}|%<\w+>[-+ #0]*[\d.]*[a-zA-Z]"),
    "object-pascal": _printf(r"%\d+:-?[\d.*]*[a-zA-Z]"),
    "java-printf": _printf(r"%(?:\d+\$|<)?[-+ #0,(]*[\d.]*[tT]?[a-zA-Z]"),
    "gcc-internal": _printf(r"%(?:\d+\$)?[q+#]*(?:ll|[lw])?(?:\.(?:\d+|\*))?[a-zA-Z]"),
    "perl": _printf(r"%\*?v[dxob]"),
    "php": _printf(r"%(?:\d+\$)?'.\d*(?:\.\d+)?[a-zA-Z]"),
    "go": _printf(r"%[-+#]*\[\d+\][a-zA-Z]"),
}

# Without a flag, only what can hardly be prose: not the "% o" of "50% off", nor the "%i" of "100%ig".
LIKELY_PRINTF = rf"(?=%)(?<!\d){_ARGUMENT}[-+#0]*+{_SIZE}(?:<PRI\w+>|[sdiufgxXc@](?![A-Za-z_]))"
_LIKELY_PERCENT = rf"{LIKELY_PRINTF}|(?=%)(?<!\d)%(?:\w+%(?!\w)|L?\d+|-?[A-Za-z_][A-Za-z_0-9]*)"
_LIKELY = (
    r"\{\{[^{}]*\}\}|[%$#]?\{(?:[\w.$\[\]-]*)(?:[!:,][^{}]*)?\}|\$\(\w+\)|\$[A-Z_]{2,}\b\$?"
    r"|(?<![\w.])[@!][a-z_]{2,}\b"
)
ICU = r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,[^{}]*\{"
_ICU_PARTS = rf"{ICU}|\}}\s*=?\w+\s*\{{|\}}\s*\}}|#"
_MARKUP = (
    r"</?(?P<name>[A-Za-z][\w:.-]*|\d+)"
    r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|\s+%\S*?s)*\s*/?>"""
)
_NAMED = regex.compile(
    r"%(?:\d+[$%:]|L?\d+$|L?n$|[(\[{]|<(?!PRI)\w|\w+%$)|[%#]?\{+\s*[\w$]|[$@!]|%[a-z_]{4,}$"
)
DATE = regex.compile(r"%-?[YyHMBbAa](?![A-Za-z])")


@cache
def syntax_of(flags: tuple[str, ...]) -> Syntax:
    """What msgfmt checks. Any format without a syntax of its own is like C's."""
    names = [
        flag.removeprefix("possible-").removesuffix("-format") for flag in flags if flag.endswith("-format")
    ]
    own = [_SYNTAXES.get(name) or _printf() for name in names if not name.startswith(("no-", "impossible-"))]
    return Syntax("|".join(each.pattern for each in own) or "(?!)", "".join(each.doubled for each in own))


@cache
def scanner(flags: tuple[str, ...], doubled: str, *, is_icu: bool, first: str = "(?!)") -> regex.Pattern[str]:
    """Finds doubled characters, markup, entities, and both declared and likely placeholders.

    `is_icu` adds the syntax of ICU choices, and `first` is a pattern that goes before all others.
    """
    own = syntax_of(flags)
    has_percent = "%" not in own.pattern and not {"no-c-format", "no-python-format"} & set(flags)
    placeholders = [_ICU_PARTS, own.pattern] if is_icu else [own.pattern]
    placeholders += [_LIKELY_PERCENT, _LIKELY] if has_percent else [_LIKELY]
    return regex.compile(
        rf"(?=[%$@!#~'<&{{}}])(?:{first}|(?P<doubled>{_twice(doubled)})|{_MARKUP}|(?P<entity>&#?\w+;)|{'|'.join(placeholders)})"
    )


def directives(text: str, flags: tuple[str, ...]) -> list[str]:
    """The placeholders that msgfmt sees."""
    return list(filter(None, _checker(syntax_of(flags)).findall(text)))


def placeholder(written: str, *, is_date: bool) -> Code:
    """The parts of a date may change places, though they have no names."""
    is_syntax = written[0] == "}" or (written[-1] == "{" and len(written) > 1)
    is_free = _NAMED.match(written) or is_date
    return Code(written, is_word=not is_syntax, is_fixed=is_syntax or not is_free)


@cache
def _checker(syntax: Syntax) -> regex.Pattern[str]:
    return regex.compile(f"{_twice(syntax.doubled)}|({syntax.pattern})")


def _twice(characters: str) -> str:
    return "|".join(regex.escape(character * 2) for character in characters) or "(?!)"

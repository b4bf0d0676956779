"""One set of language codes and names for users: BCP 47 and CLDR, through Babel."""

from collections.abc import Collection, Iterable
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale

from beamscope.engine.errors import BeamscopeError

_RIGHT_TO_LEFT = {"Arab", "Hebr", "Nkoo", "Syrc", "Thaa", "Adlm"}
_UNSPACED = {"Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
# Codes that models use, and that CLDR lacks or merges with a neighbour.
_ALIASES = {
    "ajp": "ajp", "fuv": "ff", "jap": "ja", "ns": "nso", "pbt": "ps", "pob": "pt_BR", "quy": "qu",
    "tw": "tw", "twi": "tw", "zlm": "ms",
}  # fmt: skip
_MORE_NAMES = {
    "acm": "Mesopotamian Arabic", "acq": "Taizzi-Adeni Arabic", "ajp": "South Levantine Arabic",
    "apc": "North Levantine Arabic", "azb": "South Azerbaijani", "cjk": "Chokwe", "hne": "Chhattisgarhi",
    "kbp": "Kabiyè", "taq": "Tamasheq",
}  # fmt: skip
# CLDR reads each of these as another language's code. A model with tags for both has seen little of these:
# they are withdrawn codes, the cover term Serbo-Croatian, and single varieties of a language.
_SECOND_CHOICES = {
    "hbs", "in", "iw", "jap", "ji", "jw", "mo", "mol", "scc", "scr", "sh",
    "ajt", "als", "arb", "ayr", "azj", "cwd", "drh", "ekk", "esk", "fuc", "gaz", "gug", "ike", "khk", "knc",
    "kng", "lvs", "npi", "ory", "pbt", "pbu", "plt", "prp", "quz", "src", "uzn", "ydd", "zlm",
}  # fmt: skip
_NO_LANGUAGE = {"mul", "und", "zxx"}
_STAND_INS = {"no": "nb", "nb": "no"}


def resolve(language: str) -> str:
    """The code for a user's code or English name, in any letter case."""
    typed = language.strip()
    code = canonical(typed)
    if code is not None and is_named(code):
        return code
    if found := _codes_by_name().get(typed.casefold()):
        return found
    raise BeamscopeError(
        f"Unknown language {language!r}. Give a BCP 47 code such as de or zh-Hant, or an English name."
    )


@cache
def canonical(tag: str) -> str | None:
    """A tag in its shortest form, such as de for deu_Latn and zh-Hant for zh-TW. None if it is malformed."""
    try:
        language, region, script, *rest = parse_locale(tag.replace("-", "_"))
    except ValueError:
        return None
    if any(rest):
        return None
    language, alias_region, alias_script, *_ = parse_locale(
        _ALIASES.get(language) or get_global("language_aliases").get(language, language)
    )
    region = region or alias_region
    usual = _likely_script(language)
    script = script or alias_script or _likely_script(f"{language}_{region}") or usual
    if (language, script) == ("ko", "Hang"):
        script = usual
    if language == "zh":
        region = None  # For Chinese the region only ever selects the script.
    return "-".join(part for part in (language, script if script != usual else None, region) if part)


def by_code(tags: Iterable[str]) -> dict[str, str]:
    """A model's own tags by our codes.

    Of two tags for one language, the one with the language's usual code wins, and then the more explicit.
    """
    ranked = sorted(
        tags, key=lambda tag: (tag.split("_")[0] in _SECOND_CHOICES, -len(tag), tag), reverse=True
    )
    return {code: tag for tag in ranked if (code := canonical(tag)) and is_named(code)}


def closest(code: str, available: Collection[str]) -> str | None:
    """The available code that serves a request. A region may be given up; a script never is."""
    general = "-".join(part for part in code.split("-") if part.islower() or part.istitle())
    return next((each for each in (code, general, _STAND_INS.get(general)) if each in available), None)


def base(code: str) -> str:
    return code.split("-")[0]


def is_named(code: str) -> bool:
    return base(code) in _names()


@cache
def name(code: str) -> str:
    """The English name, such as "Chinese (Traditional)"."""
    language, *subtags = code.split("-")
    english = Locale("en")
    details = [english.scripts.get(tag) or english.territories.get(tag) or tag for tag in subtags]
    return _names().get(language, language) + (f" ({', '.join(details)})" if details else "")


def listing(codes: Iterable[str], most: int = 12) -> str:
    """Names for a sentence, such as "French, German and Romanian"."""
    names = sorted(map(name, codes))
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def script(code: str) -> str | None:
    return next((tag for tag in code.split("-")[1:] if len(tag) == 4), None) or _likely_script(base(code))


def is_right_to_left(code: str) -> bool:
    return script(code) in _RIGHT_TO_LEFT


def writes_spaces(code: str) -> bool:
    """Whether words and sentences are set apart by spaces."""
    return script(code) not in _UNSPACED


@cache
def locale(code: str) -> Locale | None:
    try:
        return Locale.parse(code, sep="-")
    except (UnknownLocaleError, ValueError):
        return None


def _likely_script(tag: str) -> str | None:
    likely = get_global("likely_subtags").get(tag)
    return parse_locale(likely)[2] if likely else None


@cache
def _names() -> dict[str, str]:
    cldr = Locale("en").languages.items()
    return _MORE_NAMES | {code: text for code, text in cldr if "_" not in code and code not in _NO_LANGUAGE}


@cache
def _codes_by_name() -> dict[str, str]:
    tags = [*Locale("en").languages, *_names()]
    codes = {name(code).casefold(): code for code in filter(None, map(canonical, tags))}
    cldr = {text.casefold(): code for tag, text in Locale("en").languages.items() if (code := canonical(tag))}
    return {text: code for text, code in (cldr | codes).items() if is_named(code)}

"""The parts of a text that stand unchanged in a translation: addresses, code, powers and list markers."""

from collections.abc import Iterator

import regex

from beamscope.engine import languages
from beamscope.engine.events import Span

_EXTENSIONS = (
    "7z avi bak bash bat bin bmp cfg class cmd conf cpp cs css csv dat db deb dll dmg doc docx env epub "
    "exe gif go gz hpp htm html ico ini ipynb iso jar java jpeg jpg js json jsx key kt lock log md mkv "
    "mov mp3 mp4 msi odt pdf pem php pl png po ppt pptx properties ps1 py rar rb rpm rs rtf sh so sql srt "
    "svg swift sys tar tex tgz tif tiff tmp tmx toml ts tsv tsx txt wav webp xlf xls xlsx xml yaml yml "
    "zip"
).replace(" ", "|")
_DOMAINS = "com|org|net|edu|gov|int|info|io|dev|app|ai|eu|de|fr|uk|ch|at|nl|it|es|ro|pl|ru|us|ca|au|jp|cn"
_SPACED = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{M}\d_]"  # Chinese and Thai words touch what is carried over.
_PART = rf"(?:{_SPACED}|[.~%+@$*-])"
_RUN = r"[^\s<>\"“”„«»\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uffef]"
_SYMBOL = r"[\p{No}Ⅰ-ⅿ⁺-ⁿ₊-ₜ℃℉№™℠㎀-㏟]"  # Tokenizers flatten these: 10⁶ becomes 106.
_LITERAL = regex.compile(
    rf"""(?xV1)
      `[^`\n]{{1,200}}`
    | (?<=\p{{L}}{{2}}\p{{Ll}}{{2}}[.,;:]?) [⁰¹²³⁴-⁹]+ (?:[,⁻–-][⁰¹²³⁴-⁹]+)*  # A citation.
    | (?<!{_SPACED}|[./\\@-]) (?:
        (?P<open>  # It may have taken in the punctuation that follows it.
            (?i:[a-z][a-z0-9+.-]{{1,15}}://|www\.|mailto:|doi:) {_RUN}+
          | (?:[a-z0-9-]+\.)+ (?:{_DOMAINS}) (?!{_SPACED}|-) (?:/{_RUN}*)?
          | (?:[A-Z]:|%\w+%|\\\\{_PART}+|HKEY_\w+|HK[LC][MU])
            (?:\\(?:\p{{Lu}}{_PART}*(?:\ [\p{{Lu}}(][\w()]*){{1,2}}(?=\\)|{_PART}*))+
          | (?:~|\.\.?|\$\w+)? (?:/(?=\.?\p{{L}}){_PART}+) (?:/{_PART}*)*
          | (?:{_PART}+/)* {_SPACED}(?:{_SPACED}|[.+-])*? \.(?:{_EXTENSIONS}) (?!{_SPACED}|-|\.\w)
        )
      | (?:{_SPACED}|[.+-])+ @ (?:{_SPACED}|-)+ (?:\.(?:{_SPACED}|-)+)+
      | (?<!\S) (?:--[a-z][\w-]*\w (?:=[\w./-]*\w)? | [@\#][A-Za-z]\w{{2,}} | \.[a-z]{{3,}}(?!\w))
      | \$\{{\w+\}} | \$[A-Z_]{{2,}}{_SPACED}* | \{{\{{\ ?[\w.]+\ ?\}}\}} | \{{\w*\}}
      | %(?:\d\$|\(\w+\))?[sd](?!{_SPACED})
      | [A-Za-z_][A-Za-z\d_]* (?:(?:\.|::)[A-Za-z_][A-Za-z\d_]*)* \(\)
      | (?:[A-Za-z\d]+\.)* (?:
            _*[A-Za-z][A-Za-z\d]* (?:_+[A-Za-z\d]+)+ _* | __[a-z]+__  # max_retry_count
          | [a-z]{{2,}} (?:[A-Z][a-z\d]{{2,}})+ [A-Z]*  # maxRetryCount
          | (?:[A-Z][a-z]{{2,}}){{3,}}  # NullPointerException
        ) (?:\.[a-z_][A-Za-z\d_]*)* (?!{_SPACED})
      | X\d+ (?!{_SPACED})  # A document's own stand-in.
      | (?!\p{{L}}{{2,}}\p{{Ll}}{{2}}[⁰¹²³⁴-⁹]) (?:\d+(?=\p{{L}})\K)? (?:\d+[.,](?=\d))?
        (?:{_SPACED}|µ)* (?:{_SYMBOL}+ (?:{_SPACED}|µ)*)+
    )"""
)
_MARKER = regex.compile(
    r"""(?x) \s*\K (?:
        [•◦▪▫‣⁃●○■□·*+\#>–-]{1,6} (?:\ \[[\ xX]\])? (?=\s+\p{L})
      | \(? (?:\d{1,3}|[a-z]|[ivx]{2,5}) \) (?=\s+\S)
      | (?P<ordinal>\d{1,3}\.) (?=\s+\p{L})
      | (?:[a-z]|[IVX]{2,5})\. (?=\s+\p{Lu}\p{Ll})
      | \d{1,2} (?:\.\d{1,2}){1,5} \. (?=\s+\p{L}) | \d{1,2} (?:\.\d{1,2}){2,5} (?=\s+\p{Lu})
      | \d{1,2}\.\d{1,2} (?=\s+(?!(?:Mi|Bi|Tri)lli)\p{Lu}\p{Ll}{2})
    )"""
)
_DOTTED_ORDINALS = {"cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "nb", "pl", "sk", "sl", "sr", "tr"}
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def literals(text: str, start: int = 0) -> Iterator[Span]:
    """Addresses, paths, file names, identifiers, and words with raised, lowered or fractional signs."""
    for found in _LITERAL.finditer(text, start):
        literal = _without_punctuation(found[0]) if found["open"] else found[0]
        yield found.start(), found.start() + len(literal)


def list_marker(text: str, language: str) -> Span | None:
    """The bullet or number that opens an item of a list, or a heading."""
    found = _MARKER.match(text)
    if found and found["ordinal"] and languages.base(language) in _DOTTED_ORDINALS:
        word, locale = text[found.end() :].split()[0].strip(",."), languages.locale(language)
        if word[0].islower() or (locale and word in locale.months["format"]["wide"].values()):
            return None  # As in "3. Mai".
    return found.span() if found else None


def _without_punctuation(literal: str) -> str:
    while (last := literal[-1]) in ".,;:!?'’*" or (
        last in _CLOSERS and literal.count(last) > literal.count(_CLOSERS[last])
    ):
        literal = literal[:-1]
    return literal

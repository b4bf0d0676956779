"""What the words on either side of a break say about whether a sentence runs over it."""

from functools import lru_cache

import regex
import sentencex

from beamscope.engine import languages

_CLOSERS = r"""[\s"'“”‘’«»\p{Pe}\p{Pf}\p{Cf}*_]*"""
_FINAL_STOP = regex.compile(rf"(?r)[\p{{Sentence_Terminal}}…]{_CLOSERS}")
_STOP = regex.compile(rf"[\p{{Sentence_Terminal}}…]{_CLOSERS}(?<=\s)|[。！？]")
_OPENERS = r"""[\s"'“„‘«»¿¡\p{Ps}\p{Pi}\p{Cf}*_]*"""
_FIRST_WORD = regex.compile(rf"{_OPENERS}(\w*)")
_BEFORE_A_NAME = regex.compile(
    r"\W*(?:Mrs?|Ms|Dra?|Prof|St|Mme|Hr|Fr|Sra?|Sig|Gen|Gov|Sen|Rev|(?!I)\p{Lu})\."
)

# Articles, conjunctions and prepositions that need a word after them. Those that also end phrases, as in
# "sign in" or "hör zu", are left out.
_LEADING_WORDS = {
    "en": "a an the of and or but nor than whose its their our your my at by from into with to for as",
    "de": "der die das den dem des eine einer einen einem eines und oder aber dass"
    " von vom im am beim zum zur für in",
    "fr": "le la les un une des du de au aux et ou mais que qui dont à en dans par pour sur avec",
    "es": "el la los las un una del de al y o pero que a en por para con",
    "it": "il lo la gli le un una di del della al alla e o ma che a da in per con",
    "pt": "o a os as um uma de do da dos das ao e ou mas que em no na por para com",
    "nl": "de het een van en of maar",
    "ro": "un o și şi si sau dar că să de din la în pe cu pentru al lui",
    "ru": "в во на с со к по из от для о и или но а что",
}
# Words that have a capital only where a sentence or a title begins.
_OPENING_WORDS = {
    "en": "this that these those it he she we they you there here"
    " in on if when what why how where who do please",
    "de": "ein er es wir ich man dies diese dieser wenn was wie wer warum mit nach bei auf bitte",
    "fr": "l il elle ils elles nous vous je on ce c cette ces si",
    "ro": "el ea ei noi acest această dacă nu",
}


def ends_sentence(text: str, following: str, language: str) -> bool:
    """Whether a text ends with a full stop or its like, other than an abbreviation's."""
    if not _FINAL_STOP.match(text):
        return False
    word = text.rsplit(maxsplit=1)[-1]
    if _BEFORE_A_NAME.fullmatch(word):
        return False
    may_go_on = starts_small(following) or following[0].isdigit()
    return not (word.endswith(".") and may_go_on and _is_abbreviation(word, language))


def has_stop(text: str) -> bool:
    """Whether a sentence seems to end anywhere in a text."""
    return bool(_FINAL_STOP.match(text) or _STOP.search(text))


def needs_more(text: str, language: str) -> bool:
    """Whether a text ends with a word such as "the" or "and"."""
    return text.rsplit(maxsplit=1)[-1] in _LEADING_WORDS.get(languages.base(language), "").split()


def opens_sentence(text: str, language: str) -> bool:
    """Whether a text begins with a word such as "The" or "We", which no name does."""
    word, code = first_word(text), languages.base(language)
    common = f"{_LEADING_WORDS.get(code, '')} {_OPENING_WORDS.get(code, '')}".split()
    return word.istitle() and word.lower() in common


def is_title(text: str) -> bool:
    """Whether a text is in capitals, or has several long words and gives each one a capital."""
    words = regex.findall(r"\b\p{L}{4,}", text)
    return text.isupper() or (len(words) > 1 and all(word[0].isupper() for word in words))


def first_word(text: str) -> str:
    """Past any opening quotation marks and brackets. Empty if another sign comes first."""
    found = _FIRST_WORD.match(text)
    return found[1] if found else ""


def is_caseless(word: str) -> bool:
    """Whether a word is in a script without capitals. Georgian has some, and starts no sentence with them."""
    return bool(regex.match(r"[\p{Lo}\p{Lm}\p{Georgian}]", word))


def starts_small(text: str) -> bool:
    """Whether a text begins with a small letter where a new sentence would have a capital."""
    word = first_word(text)
    return word.islower() and word[0].isalpha() and not is_caseless(word)


@lru_cache(maxsize=4096)
def _is_abbreviation(word: str, language: str) -> bool:
    return len(sentencex.segment(languages.base(language), f"Xx xx {word} Xx xx.")) == 1

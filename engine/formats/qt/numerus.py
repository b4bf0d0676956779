"""The plural forms that Qt has for each language, which are neither gettext's nor CLDR's."""

from collections.abc import Callable
from functools import cache

from beamscope.engine import languages


def _first(*conditions: bool) -> int:
    """The number of the first condition that holds. The last form is for all other numbers."""
    return (*conditions, True).index(True)


def _is_teen(n: int) -> bool:
    return 10 <= n % 100 <= 19


def _ends_in_one(n: int) -> bool:
    return n % 10 == 1 and n % 100 != 11


_RULES: dict[str, Callable[[int], int]] = {
    "bi bo dz fa fj gn hu id ja jv ko ms my na om su th tr tt vi yo za zh": lambda n: 0,
    "br fil fr hy pt ti tl wa": lambda n: _first(n <= 1),
    "pt-PT": lambda n: _first(n == 1),
    "is": lambda n: _first(_ends_in_one(n)),
    "lv": lambda n: _first(_ends_in_one(n), n != 0),
    "dv ga gv ik iu mi sa se sm": lambda n: _first(n == 1, n == 2),
    "gd": lambda n: _first(n in (1, 11), n in (2, 12), 3 <= n <= 19),
    "cs sk": lambda n: _first(n == 1, 2 <= n <= 4),
    "mk": lambda n: _first(n % 10 == 1, n % 10 == 2),
    "lt": lambda n: _first(_ends_in_one(n), n % 10 != 0 and not _is_teen(n)),
    "be bs hr ru sr uk": lambda n: _first(_ends_in_one(n), 2 <= n % 10 <= 4 and not _is_teen(n)),
    "pl": lambda n: _first(n == 1, 2 <= n % 10 <= 4 and not _is_teen(n)),
    "ro": lambda n: _first(n == 1, n == 0 or 1 <= n % 100 <= 19),
    "sl": lambda n: _first(n % 100 == 1, n % 100 == 2, n % 100 in (3, 4)),
    "mt": lambda n: _first(n == 1, n == 0 or 1 <= n % 100 <= 10, 11 <= n % 100 <= 19),
    "cy": lambda n: _first(n == 0, n == 1, 2 <= n <= 5, n == 6),
    "ar": lambda n: _first(n == 0, n == 1, n == 2, 3 <= n % 100 <= 10, n % 100 >= 11),
}


@cache
def numbers_by_form(language: str) -> list[list[int]]:
    """For each <numerusform>, the numbers up to 1,000 that take it."""
    rules = {code: rule for codes, rule in _RULES.items() for code in codes.split()}
    rule = rules.get(language) or rules.get(languages.base(language)) or (lambda n: _first(n == 1))
    forms = list(map(rule, range(1001)))
    return [[n for n, form in enumerate(forms) if form == index] for index in range(max(forms) + 1)]

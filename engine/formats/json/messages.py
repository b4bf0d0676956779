"""How the libraries that read JSON resource files write placeholders."""

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.icu import syntax as icu_syntax
from beamscope.engine.formats.icu.stored import ELISION
from beamscope.engine.formats.po import syntax as po_syntax
from beamscope.engine.formats.po.message import VariantMessage
from beamscope.engine.formats.resource_message import ResourceMessage
from beamscope.engine.formats.written_codes import Marked

_LINKS = r"\$t\((?:[^()]|\([^()]*\))*\)|@(?:\.\w+)?:(?:\w+(?:[.-]\w+)*|\([^()]*\))"  # i18next's, vue-i18n's.


class JsonMessage(ResourceMessage):
    """With the placeholders of i18next, vue-i18n, printf and their like."""

    SYNTAX = regex.compile(r"\{(?=[{\w])|\$(?=t\()|<(?=[/\w])|@(?=:\w)|(?<!%)%(?=[sd(]|\d+\$)")
    OWN = _LINKS

    def __init__(self, text: str) -> None:
        super().__init__(text, ())
        if regex.search(r"<\d+/?>", text) and not regex.search(r"&\w+;", text):
            self._is_html = False  # These are React's components, and "&amp;" would be shown as it is.

    def _scanner(self, text: str) -> regex.Pattern[str]:
        return po_syntax.scanner((), self._doubled, is_icu=icu_syntax.has_choice(text), first=self.OWN)

    def _without_key(self, marked: Marked) -> Marked:
        return marked  # These files have no access keys.


class ChromeMessage(JsonMessage):
    """A browser extension's: $NAME$ and $1 are placeholders, and $$ is a dollar sign."""

    SYNTAX = regex.compile(r"<(?=[/\w])")
    OWN = r"\$[A-Za-z0-9_@]+\$|\$[1-9]"

    def _scanner(self, text: str) -> regex.Pattern[str]:
        if "$" not in self._doubled:
            self._doubled += "$"
        return super()._scanner(text)

    def _quoted(self, tagged: str) -> str:
        return super()._quoted(tagged if "$" in self._doubled else tagged.replace("$", "$$"))


class SimpleIcuMessage(JsonMessage):
    """An ICU message without choices."""

    SYNTAX = regex.compile(r"<(?=[/\w])")

    def _quoted(self, tagged: str) -> str:
        quoted = regex.sub(r"'*[{}][{}']*", _quotation, ELISION.sub("’", tagged))
        return super()._quoted(quoted)

    def _scanner(self, text: str) -> regex.Pattern[str]:
        first = r"(?P<quoted>'[{}]++')"
        return po_syntax.scanner((), self._doubled, is_icu=icu_syntax.has_choice(text), first=first)


class ArbMessage(JsonMessage):
    """Flutter has no quoting unless a project turns it on, so this reads alike either way."""

    SYNTAX = regex.compile(r"<(?=[/\w])")

    def _quoted(self, tagged: str) -> str:
        return super()._quoted(_for_flutter(tagged))


class JsonVariant(VariantMessage):
    def _without_key(self, marked: Marked) -> Marked:
        return marked


class ArbVariant(JsonVariant):
    def _quoted(self, tagged: str) -> str:
        return super()._quoted(_for_flutter(tagged))


def _quotation(found: regex.Match[str]) -> str:
    return icu_syntax.quote(found[0], in_plural=False)


def _for_flutter(tagged: str) -> str:
    if "{" in tagged or "}" in tagged:
        raise BeamscopeError("An ARB message cannot hold a brace.")
    return ELISION.sub("’", tagged)

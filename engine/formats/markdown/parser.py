"""markdown-it, set up for the dialects that people write, and made to tell where its inline tokens stand.

By itself it gives only the lines of each block.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from beamscope.engine.events import Span

_InlineRule: TypeAlias = Callable[[StateInline, bool], bool]

# Lines for a site's generator: a container's fence, a template's tag, a table of contents, or MDX's import.
_DIRECTIVE = regex.compile(
    r":::.*|\{[%:][^{}]*\}|\{\{[^{}]*\}\}|\[\[?_?(?i:toc)_?\]\]?|import .*['\"];?|export (?:const|default) .*"
)


@cache
def parser() -> MarkdownIt:
    """CommonMark with tables, struck-out text, footnotes, maths and admonitions."""
    made = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    made.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    made.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    made.use(amsmath_plugin).use(admon_plugin)
    made.block.ruler.before("lheading", "directive", _directive, {"alt": ["paragraph"]})
    rules = made.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        rules.at(name, _locating(name, rule))
    return made


def span_of(token: Token) -> Span:
    """Where an inline token other than text stands in its block's content."""
    start, end = token.meta["span"]
    if token.type == "strong_open":  # It was made from the inner of its two marks.
        return start - 1, end
    return (start, end + 1) if token.type == "strong_close" else (start, end)


def _locating(name: str, rule: _InlineRule) -> _InlineRule:
    def located(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        end, new = state.pos, state.tokens[count:]
        if name in ("emphasis", "strikethrough"):  # A text token for each mark, which may be paired later.
            for token in reversed(new):
                if end > start:
                    token.meta["span"] = end - len(token.content), end
                    end -= len(token.content)
        elif new and name == "link":
            next(token for token in new if token.type == "link_open").meta["span"] = start, start + 1
            new[-1].meta["span"] = state.md.helpers.parseLinkLabel(state, start, True), end
        elif new and name == "autolink":
            new[-3].meta["span"] = start, end
        elif new and name != "text":
            new[-1].meta["span"] = start, end
        return True

    return located


def _directive(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    if state.is_code_block(line) or not _DIRECTIVE.fullmatch(text.rstrip()):
        return False
    if not silent:
        state.push("directive", "", 0).content = text
        state.line = line + 1
    return True

"""Tagged texts as tests write them: <1>a pair</1> and a lone <2/>."""

import re

from beamscope.engine.text.tagged import TAG, Side, Tag


def tagged(markup):
    def one(found):
        return str(Tag(int(found[2]), Side.CLOSE if found[1] else Side.ALONE if found[3] else Side.OPEN))

    return re.sub(r"<(/?)(\d+)(/?)>", one, markup)


def markup(text):
    return TAG.sub(lambda f: ("<{}>", "</{}>", "<{}/>")[Tag.of(f[0]).side].format(Tag.of(f[0]).number), text)

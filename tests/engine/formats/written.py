"""Tagged texts as tests write them: [1:this:1] is within a pair, and [2] stands alone."""

import re

from beamscope.engine.text.tagged import TAG, Side, Tag, tag_fault, tags_in


def shown(tagged):
    forms = {Side.OPEN: "[{}:", Side.CLOSE: ":{}]", Side.ALONE: "[{}]"}
    return TAG.sub(lambda found: forms[(tag := Tag.of(found[0])).side].format(tag.number), tagged)


def typed(text):
    for pattern, side in ((r"\[(\d)\]", Side.ALONE), (r"\[(\d):", Side.OPEN), (r":(\d)\]", Side.CLOSE)):
        text = re.sub(pattern, lambda found, side=side: str(Tag(int(found[1]), side)), text)
    return text


def scrambled(unit, words, chance):
    """Random words around the unit's tags, in any order that its codes allow."""
    orders = (chance.sample(tags := tags_in(unit.source), len(tags)) for _ in range(20))
    allowed = (order for order in orders if not tag_fault(unit.source, "".join(map(str, order)), unit.codes))
    parts = [f"{chance.choice(words)} {tag}" for tag in next(allowed, tags_in(unit.source))]
    return " ".join([*parts, *chance.choices(words, k=chance.randint(1, 12))])

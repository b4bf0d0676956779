"""Models that are told what to do by a text prompt, such as BART and any encoder-decoder with no task."""

from beamscope.engine.models.families.family import Family
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.registry.info import NO_PAIR
from beamscope.engine.text.template import fill_template


class Worded(Family):
    label = "Encoder-decoder"
    coverage = NO_PAIR
    template: str = "{text}"

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        prefix, suffix = fill_template(template or self._wording(source, target), source, target)
        before, after = self._frame()
        return self._prompt(
            text,
            prefix=prefix,
            suffix=suffix,
            before=before,
            after=after,
            forced=self._forced_first(),
            language=source,
        )

    def _wording(self, source: str, target: str) -> str:
        return self.template


def any_pair_warning(name: str) -> str:
    return (
        f"{name} accepts any pair, but is no dedicated translation model. Check the language and the meaning."
    )

"""What a project's translator draws on: glossary, memory and own words, the project's and its client's."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypeVar

from beamscope.engine.document.clients import Client, tidy_name
from beamscope.engine.document.memory import Memory, Pair, is_copy
from beamscope.engine.document.project import DocumentProject
from beamscope.engine.document.resources import EARLIER, ResourceStore
from beamscope.engine.document.similar import SimilarPairs, most_similar
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import SimilarPair
from beamscope.engine.text.counting import counted

T = TypeVar("T")
ADDED_TERMS, OWN_WORDS = "Added terms", "Own words"
KINDS: dict[str, type] = {"glossary": Entry, "memory": Pair, "words": str}
_IS_BEHIND = "client is behind"  # A fact, set while the client's file lacks some of this project's changes.


class References:
    """What is added goes to the client if the project has one, and else into the project."""

    def __init__(self, project: DocumentProject, confirmed: Sequence[Pair], *, may_write: bool) -> None:
        self._project, self._id = project, project.fact("id")
        self._confirmed = Counter(confirmed)  # Repeats may confirm one pair several times.
        self._confirmed_index = SimilarPairs(pair for pair in confirmed if not is_copy(pair))
        self._may_write = may_write
        self.client_name = project.fact("client")
        self.client: Client | None = None  # None also if its file cannot be opened.
        self.problem = ""  # Why the client's file is not in step with the project.
        project.on_close(self._close_client)
        try:
            self._open_client()
            self._load()
        except BeamscopeError as error:
            if not self.client_name:
                raise
            self._close_client()
            self.problem = f"The memory and glossary of {self.client_name} are not in use. {error}"
            self._load()

    def summary(self) -> str:
        """A sentence on what the client's name brings to the project."""
        if not self.client_name:
            return "This project has no client."
        counts = {"segment": len(self.memory), "term": len(self.glossary), "own word": len(self.own_words)}
        held = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        kept = f"What you confirm is kept for {self.client_name}."
        return f"{kept} In use: {held}." if held else kept

    def set_resource(self, kind: str, name: str, entries: Sequence[object] | None) -> None:
        """Add or replace a resource. With None for `entries`, remove it."""
        if self.client and name != EARLIER:
            self.client.set_resource(kind, name, entries)
            entries = None  # Or the project's earlier copy would hide it.
        self._project.set_resource(kind, name, entries)
        self._load(kind)

    def add_term(self, entry: Entry) -> None:
        """It replaces an added term with the same source, and comes before those of the glossaries."""
        terms = self._held("glossary", Entry).get(ADDED_TERMS, [])
        self.set_resource("glossary", ADDED_TERMS, [*(e for e in terms if e.source != entry.source), entry])

    def add_own_word(self, word: str) -> None:
        self.set_resource("words", OWN_WORDS, sorted({*self._held("words", str).get(OWN_WORDS, []), word}))

    def set_client(self, name: str) -> None:
        """The project's confirmed segments leave the earlier client. Nothing of that client's goes along."""
        earlier, name = self.client, tidy_name(name)
        client = Client.find_or_create(name, self._project.pair) if name else None
        try:
            if earlier and not (client and client.path == earlier.path):
                earlier.record(self._id, earlier.pairs_of(self._id), ())
            if client and not self.client_name:
                self._hand_over(client)
            self._project.set_fact("client", client.name if client else "")
        except BaseException:
            if client:
                client.close()
            raise
        if earlier:
            earlier.close()
        self.client, self.client_name, self.problem = client, self._project.fact("client"), ""
        self.catch_up()
        self._load()

    def record(self, gone: Sequence[Pair], come: Sequence[Pair]) -> None:
        """Tell the client of a change in the confirmed segments. A failure is kept in `problem`."""
        if gone == come:
            return
        self._confirmed.subtract(gone)
        self._confirmed.update(come)
        gone = [pair for pair in gone if not self._confirmed[pair]]
        for pair in gone:
            self._confirmed_index.remove(pair)
        for pair in (pair for pair in come if not is_copy(pair)):
            self._confirmed_index.add(pair)
        self._write(gone, come)

    def similar_to(self, source: str) -> tuple[SimilarPair, ...]:
        """The pairs that are to guide a segment's draft. What this project has confirmed comes first."""
        return most_similar(source, self._confirmed_index, self._memory_index)

    def catch_up(self, sources: Collection[str] = ()) -> None:
        """Give the client the confirmed pairs that it lacks, and take back any other pair for `sources`."""
        if self.client:
            kept = self.client.pairs_of(self._id)
            gone = [pair for pair in kept if pair.source in sources and not self._confirmed[pair]]
            if self._write(gone, [pair for pair in +self._confirmed if pair not in kept]) and self.is_behind:
                self._project.set_fact(_IS_BEHIND, "")

    @property
    def is_behind(self) -> bool:
        return self._may_write and bool(self._project.fact(_IS_BEHIND))

    def _open_client(self) -> None:
        if self.client_name:
            name, pair = self.client_name, self._project.pair
            self.client = Client.find(name, pair, snapshot=not self._may_write)
            if self.client is None and self._may_write:  # The project comes from another computer.
                self.client = Client.find_or_create(name, pair)
                self.catch_up()

    def _close_client(self) -> None:
        if self.client:
            self.client.close()
        self.client = None

    def _write(self, gone: Sequence[Pair], come: Sequence[Pair]) -> bool:
        if not (self.client_name and self._may_write):
            return False
        try:
            if self.client:
                self.client.record(self._id, gone, come)
                return True
        except BeamscopeError as error:
            self.problem = (
                f"{error} The memory of {self.client_name} catches up when this project is next opened."
            )
        self._project.set_fact(_IS_BEHIND, "yes")
        return False

    def _hand_over(self, client: Client) -> None:
        """Copy the project's resources to its first client. Files that the client has are left alone."""
        for kind, entry in KINDS.items():
            theirs: dict[str, list[object]] = client.resources(kind, entry)
            own: dict[str, list[object]] = self._project.resources(kind, entry)
            for name, entries in own.items():
                if name in (ADDED_TERMS, OWN_WORDS):
                    client.set_resource(kind, name, list(dict.fromkeys(entries + theirs.get(name, []))))
                elif name != EARLIER and name not in theirs:
                    client.set_resource(kind, name, entries)

    def _held(self, kind: str, entry: type[T]) -> dict[str, list[T]]:
        stores: list[ResourceStore] = [self.client, self._project] if self.client else [self._project]
        held: dict[str, list[T]] = {}
        for store in stores:
            for name, entries in store.resources(kind, entry).items():
                if name in (ADDED_TERMS, OWN_WORDS):
                    entries = list(dict.fromkeys(entries + held.get(name, [])))
                held[name] = entries
        return held

    def _load(self, kind: str = "") -> None:
        """The resources of one kind, or of all."""
        if kind in ("", "glossary"):
            glossaries = self._held("glossary", Entry)
            self.glossary_names, self.glossary = list(glossaries), joined_glossary(glossaries)
        if kind in ("", "memory"):
            memories = self._held("memory", Pair)
            self.memory_names = list(memories)
            earlier = memories.pop(EARLIER, [])
            confirmed = self.client.pairs(except_project=self._id) if self.client else []
            self.memory_pairs = [*(pair for each in memories.values() for pair in each), *confirmed, *earlier]
            self.memory = Memory(self.memory_pairs)
            self._memory_index = self.memory.similar
        if kind in ("", "words"):
            self.own_words = frozenset(self._held("words", str).get(OWN_WORDS, []))


def joined_glossary(glossaries: dict[str, list[Entry]]) -> Glossary:
    """The terms that the translator added come first, so their translations are the ones enforced."""
    names = sorted(glossaries, key=lambda name: name != ADDED_TERMS)
    return Glossary([entry for name in names for entry in glossaries[name]])

"""Tokenizers, reduced to what Beamscope needs: pieces with offsets going in, pieces with bytes coming out."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, NamedTuple

from transformers.convert_slow_tokenizer import bytes_to_unicode

from beamscope.engine.events import Piece

_BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")
_SENTINEL = re.compile(r"<extra_id_\d+>")


class Located(NamedTuple):
    piece: Piece
    start: int
    end: int


class Vocabulary(ABC):
    def __init__(self, tokenizer: Any, end: Collection[int]) -> None:
        self.tokenizer = tokenizer
        self._end = set(end)
        self._pieces: dict[int, Piece] = {}

    @abstractmethod
    def encode(self, text: str, *, controls: bool = False) -> list[Located]:
        """Nothing is added at either end. Text such as `</s>` stays text unless `controls` is set."""

    def encode_output(self, text: str) -> list[Located]:
        """The text as the model would write it."""
        return self.encode(text)

    @abstractmethod
    def names(self) -> dict[str, int]:
        """The input vocabulary."""

    def controls(self, pattern: str) -> dict[str, Piece]:
        """The input tokens that are spelled like a pattern, by the pattern's one group."""
        spelling = re.compile(pattern)
        return {
            found[1]: self._mark_control(token, name)
            for name, token in self.names().items()
            if (found := spelling.fullmatch(name))
        }

    def _mark_control(self, token: int, name: str) -> Piece:
        piece = Piece(token, name.encode(), "control")
        if self.piece(token).data == piece.data:  # With separate vocabularies, the id means another output.
            self._pieces[token] = piece
        return piece

    @abstractmethod
    def _read(self, token: int) -> Piece: ...

    def piece(self, token: int) -> Piece:
        """The piece that the model means when it generates this id."""
        if token not in self._pieces:
            piece = self._read(token)
            self._pieces[token] = Piece(token, piece.data, "end") if token in self._end else piece
        return self._pieces[token]

    def knows(self, character: str) -> bool:
        return all(found.piece.kind != "unknown" for found in self.encode(character))

    def writes(self, character: str) -> bool:
        return all(found.piece.kind != "unknown" for found in self.encode_output(character))


def sentencepiece_bytes(name: str) -> bytes:
    byte = _BYTE_PIECE.fullmatch(name)
    return bytes.fromhex(byte[1]) if byte else name.replace("▁", " ").encode()


class FastVocabulary(Vocabulary):
    """A tokenizer backed by the tokenizers library."""

    def __init__(self, tokenizer: Any, end: Collection[int]) -> None:
        super().__init__(tokenizer, end)
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._added = self._backend.get_added_tokens_decoder()
        self._controls = {token for token, added in self._added.items() if added.special}
        self._controls |= set(tokenizer.all_special_ids)
        decoder = self._backend.decoder
        byte_level = decoder is not None and "ByteLevel" in json.dumps(json.loads(decoder.__getstate__()))
        self._bytes = (
            {character: byte for byte, character in bytes_to_unicode().items()} if byte_level else None
        )
        # A byte-level vocabulary has no unknown text, and often names a control token as its `unk_token`.
        self._unknown = None if byte_level else tokenizer.unk_token_id

    def encode(self, text: str, *, controls: bool = False) -> list[Located]:
        self._backend.encode_special_tokens = not controls
        encoding = self._backend.encode(text, add_special_tokens=False)
        found = []
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            name = self._backend.id_to_token(token)
            is_control = token in self._controls or self.piece(token).kind == "control"
            if not controls and is_control and name in text[start:end]:
                found += self._as_text(name, text.index(name, start))
            else:
                found.append(Located(self.piece(token), start, end))
        return found

    def names(self) -> dict[str, int]:
        return dict(self._backend.get_vocab())

    def _as_text(self, name: str, start: int) -> list[Located]:
        """A Unigram vocabulary matches its control tokens in any text, so their spelling is cut in two."""
        return [
            Located(self.piece(token.id), offset + token.offsets[0], offset + token.offsets[1])
            for offset, part in ((start, name[:1]), (start + 1, name[1:]))
            for token in self._backend.model.tokenize(part)
        ]

    def _read(self, token: int) -> Piece:
        name = self._backend.id_to_token(token)
        if name is None or token == self._unknown:  # Output layers are often padded beyond the vocabulary.
            return Piece(token, b"<unk>", "unknown")
        if _SENTINEL.fullmatch(name):  # T5 marks the gaps that it fills with these, so they are shown.
            return Piece(token, f" {name}".encode())
        if token in self._controls:
            return Piece(token, name.encode(), "control")
        if self._bytes is None or token in self._added:
            return Piece(token, sentencepiece_bytes(name))
        return Piece(token, bytes(self._bytes[character] for character in name))


class SentencePieceVocabulary(Vocabulary):
    """Marian's and M2M-100's tokenizers, which give no offsets, and whose ids are not sentencepiece's."""

    def __init__(self, tokenizer: Any, end: Collection[int]) -> None:
        super().__init__(tokenizer, end)
        is_marian = hasattr(tokenizer, "spm_source")
        self._processor = tokenizer.spm_source if is_marian else tokenizer.sp_model
        self._output_processor = tokenizer.spm_target if is_marian else tokenizer.sp_model
        languages = {} if is_marian else tokenizer.lang_token_to_id
        self._inputs: dict[str, int] = tokenizer.encoder | languages
        self._outputs = tokenizer.decoder | {token: name for name, token in languages.items()}
        self._output_ids = {name: token for token, name in self._outputs.items()}
        self._controls = {*tokenizer.all_special_tokens, *languages} - {tokenizer.unk_token}
        self._controls |= {name for name in self._inputs if re.fullmatch(r">>\w+<<", name)}
        self._any_control = re.compile(f"({'|'.join(map(re.escape, self._controls))})")

    def encode(self, text: str, *, controls: bool = False) -> list[Located]:
        found, offset = [], 0
        for index, part in enumerate(self._any_control.split(text) if controls else [text]):
            if index % 2:
                found.append(Located(self._input(part, control=True), offset, offset + len(part)))
            else:
                pieces = self._processor.encode(part, out_type="offset_mapping")
                for name, (start, end) in zip(pieces["pieces"], pieces["offsets"], strict=True):
                    found.append(Located(self._input(name, control=False), offset + start, offset + end))
            offset += len(part)
        return found

    def encode_output(self, text: str) -> list[Located]:
        pieces = self._output_processor.encode(text, out_type="offset_mapping")
        unknown = self._output_ids[self.tokenizer.unk_token]
        ids = [unknown if n in self._controls else self._output_ids.get(n, unknown) for n in pieces["pieces"]]
        return [Located(self.piece(i), *span) for i, span in zip(ids, pieces["offsets"], strict=True)]

    def names(self) -> dict[str, int]:
        return self._inputs

    def _input(self, name: str, *, control: bool) -> Piece:
        if name not in self._inputs or (name in self._controls) != control:
            return Piece(self._inputs[self.tokenizer.unk_token], b"<unk>", "unknown")
        kind: Any = "end" if name == self.tokenizer.eos_token else "control" if control else "text"
        return Piece(self._inputs[name], sentencepiece_bytes(name), kind)

    def _read(self, token: int) -> Piece:
        name = self._outputs.get(token, self.tokenizer.unk_token)
        if name == self.tokenizer.unk_token:
            return Piece(token, b"<unk>", "unknown")
        return Piece(token, sentencepiece_bytes(name), "control" if name in self._controls else "text")

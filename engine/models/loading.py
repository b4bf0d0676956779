"""From a name or a folder to a model that is ready to decode."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import torch
import transformers

from beamscope.engine.decoding import OPTIONS
from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.models import generation
from beamscope.engine.models.devices import choose_device, passed_over, release_memory, reporting_memory
from beamscope.engine.models.families.family import Family
from beamscope.engine.models.installing import locate
from beamscope.engine.models.lexicon import Lexicon
from beamscope.engine.models.loaders import Loader, find_loader
from beamscope.engine.models.memory import shortage
from beamscope.engine.models.plain import PlainModel
from beamscope.engine.models.protocol import Network, Rules
from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.identity import has_changed, identify_model
from beamscope.engine.registry.info import PRECISIONS, ModelInfo, Progress
from beamscope.engine.text.word_lists import Speller

LONGEST_SOURCE = 2048
"""In tokens, for a model whose positions have no end of their own."""


@dataclass(frozen=True)
class Model:
    """One identity's weights, ready to decode. It owns its caches, such as that of encoder outputs."""

    info: ModelInfo
    loader: Loader
    family: Family
    network: Network
    rules: Rules  # For a prompt as typed.
    translation_rules: Rules
    positions: int | None  # The most tokens that the encoder, or the decoder, can take.
    trained_length: int  # Sources longer than this are flagged.
    inputs: int  # The size of the input embedding.
    outputs: int  # The size of the output layer.
    decoder_only: bool
    _spellers: dict[str, Speller] = field(default_factory=dict, compare=False, repr=False)
    _kept: list[PlainModel] = field(default_factory=list, compare=False, repr=False)

    def speller(self, language: str) -> Speller:
        if language not in self._spellers:
            self._spellers[language] = Speller(language, self.family.vocabulary.writes)
        return self._spellers[language]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon([self.rules.piece(token) for token in range(self.outputs)])

    @contextmanager
    def open(self) -> Iterator[PlainModel]:
        """Read the plain torch module from disk, in float32, and free its weights when the block ends.

        It is a copy: training or altering it changes neither the files nor what this model decodes.
        """
        plain = self._read_plain()
        try:
            with reporting_memory(self.info.device):
                yield plain
        finally:
            _free(plain)

    def kept_open(self) -> PlainModel:
        """As `open`, for a run of questions: the module has frozen weights, and stays until `close`."""
        if not self._kept:
            self._kept.append(self._read_plain())
            self._kept[0].module.requires_grad_(False)
        return self._kept[0]

    def close(self) -> None:
        if self._kept:
            _free(self._kept.pop())

    def _read_plain(self) -> PlainModel:
        name, device = self.info.name, self.info.device
        if has_changed(self.info.identity):
            raise BeamscopeError(f"The files of {name} have changed since it was loaded. Load it again.")
        if warning := shortage(name, self.family.files.folder, device, in_float32=True):
            raise BeamscopeError(f"This takes a second copy of the model, which does not fit. {warning}")
        # Tensors that are made in inference mode could never have gradients.
        with explaining_failure(name), reporting_memory(device), quietly(), torch.inference_mode(False):
            module = self.loader.load_module(self.family.files, lambda note: None).to(device)
        return PlainModel(module, self.loader)


def _free(plain: PlainModel) -> None:
    plain.module.to("meta")  # A caller's variables outlive the loan, and must not hold the weights.
    release_memory(in_cycles=False)


def load_model(name: str, device: str, precision: str, progress: Progress | None = None) -> Model:
    if precision not in PRECISIONS:
        raise BeamscopeError(f"Unknown precision {precision!r}. Choose from {', '.join(PRECISIONS)}.")
    fallbacks = passed_over(device)
    device = choose_device(device)
    folder = locate(name, progress)
    repairs = set[str]()
    with explaining_failure(name), reporting_memory(device), quietly():
        identity = identify_model(name, folder)  # First, so that a change during the load is noticed later.
        loader = find_loader(name, folder)
        family = loader.read_family(name, folder)
        files = replace(family.files, keeps_16_bits=True)
        built = loader.build_network(
            name, lambda: loader.load_module(files, repairs.add).to(device), precision
        )
    config, decoder_only = files.config.get_text_config(), not files.config.is_encoder_decoder
    fallbacks += built.notes
    notes = (*family.notes, *repairs, *fallbacks)
    if (listing := listed(identity.checkpoint)) and listing.non_commercial:
        notes += (f"{name} is licensed for non-commercial use only ({listing.licence}).",)
    if ignored := generation.unapplied_settings(files.generation):
        notes += (
            f"{name} asks for generation settings that Beamscope does not apply: {', '.join(ignored)}.",
        )
    defaults = family.defaults() | generation.read_defaults(files.generation, decoder_only=decoder_only)
    positions = getattr(config, "max_position_embeddings", None)
    if positions and not decoder_only:
        defaults["max_length"] = min(
            defaults.get("max_length", OPTIONS["max_length"].fallback or 0), positions
        )
    rules = generation.read_rules(files.generation, files.vocabulary)
    return Model(
        ModelInfo(
            identity,
            family.label,
            device,
            built.precision,
            family.coverage,
            defaults,
            notes,
            family.template,
            fallbacks,
        ),
        loader,
        family,
        built.network,
        rules,
        family.translation_rules(rules),
        positions,
        trained_length=getattr(config, "n_positions", LONGEST_SOURCE),
        inputs=config.vocab_size,
        outputs=getattr(config, "decoder_vocab_size", None) or config.vocab_size,
        decoder_only=decoder_only,
    )


def read_family(name: str, folder: Path) -> Family:
    """A checkpoint's tokenizer, languages and config, read without its weights."""
    with explaining_failure(name), quietly():
        return find_loader(name, folder).read_family(name, folder)


@contextmanager
def explaining_failure(name: str) -> Iterator[None]:
    """Turn any error in loading the model `name` into a message for the user."""
    try:
        yield
    except BeamscopeError:
        raise
    except torch.AcceleratorError as error:
        raise BeamscopeError(f"The GPU could not run {name}: {first_line(error)}. Choose the CPU.") from error
    except Exception as error:  # Each file format's reader has errors of its own.
        raise BeamscopeError(
            f"Could not load {name}: {first_line(error)}. Its files may be damaged."
        ) from error


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' progress bars and advice to programmers."""
    log = transformers.utils.logging
    level, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity(logging.CRITICAL)
    log.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.set_verbosity(level)
        if bars:
            log.enable_progress_bar()

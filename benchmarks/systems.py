"""The engines that are compared, each as a function from English sentences to German ones, at beam 4."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

System = Callable[[list[str]], list[str]]

BEAMS = 4
BATCH = 32  # Sentences, for generate() and CTranslate2.
_WORK = Path(tempfile.gettempdir()) / "beamscope-benchmarks"


@dataclass(frozen=True)
class Subject:
    folder: Path
    prefix: str = ""
    shortest: int = 0  # Generated tokens before the end of the sentence may come.
    longest: int = 299


def t5_small() -> Subject:
    from beamscope.engine.models.installing import locate
    from beamscope.engine.registry.info import STARTER_MODEL

    return Subject(locate(STARTER_MODEL), "translate English to German: ")


def chat() -> Subject:
    from beamscope.engine.models.installing import locate

    request = "Translate this English text into German. Give only the translation.\n\n"
    return Subject(locate("HuggingFaceTB/SmolLM2-135M-Instruct"), request, shortest=30, longest=30)


def subject_named(name: str, text: Path) -> Subject:
    return opus_shape(text) if name == "opus" else {"t5": t5_small, "chat": chat}[name]()


def opus_shape(text: Path) -> Subject:
    """Random weights in the shape of opus-mt-en-de, with a vocabulary trained on `text` and filled up."""
    folder = _WORK / "opus-shape"
    if not (folder / "model.safetensors").exists():
        _make_opus_shape(folder, text)
    return Subject(folder, shortest=30, longest=30)


def _make_opus_shape(folder: Path, text: Path) -> None:
    import sentencepiece

    folder.mkdir(parents=True, exist_ok=True)
    sentencepiece.SentencePieceTrainer.train(
        input=text, model_prefix=folder / "pieces", vocab_size=6000, hard_vocab_limit=False, minloglevel=2
    )
    pieces = [line.split("\t")[0] for line in (folder / "pieces.vocab").read_text("utf-8").split("\n")[3:-1]]
    names = ["</s>", "<unk>", *pieces, *(f"▁w{n}" for n in range(58098 - len(pieces))), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({name: index for index, name in enumerate(names)}))
    files = [
        str(shutil.copy(folder / "pieces.model", folder / f"{side}.spm")) for side in ("source", "target")
    ]
    marian: Any = transformers.MarianTokenizer
    tokenizer = marian(*files, str(folder / "vocab.json"), None, "en", "de")
    tokenizer.save_pretrained(folder)
    settings: dict[str, Any] = {"vocab_size": 58101, "d_model": 512, "max_position_embeddings": 512}
    for side in ("encoder", "decoder"):
        settings |= {f"{side}_layers": 6, f"{side}_attention_heads": 8, f"{side}_ffn_dim": 2048}
    torch.manual_seed(0)
    model: Any = transformers.MarianMTModel(
        transformers.MarianConfig(**settings, activation_function="swish", scale_embedding=True)
    )
    model.final_logits_bias.normal_(0, 0.1)
    model.generation_config.update(bad_words_ids=[[58100]], renormalize_logits=True, forced_eos_token_id=0)
    model.generation_config._from_model_config = False
    model.save_pretrained(folder)


def load_system(name: str, subject: Subject, device: str, *, record: bool) -> System:
    """`record` asks for all that an engine can record, except from CTranslate2, which records nothing."""
    if name == "generate":
        return _generate(subject, device, record)
    if name.startswith("ct2-"):
        return _ctranslate2(subject, device, name.removeprefix("ct2-"))
    from beamscope.engine import Decoding, Translator

    translator = Translator.load(subject.folder, device=device, precision=name)
    decoding = Decoding(beams=BEAMS, min_length=subject.shortest, max_length=subject.longest)
    return lambda lines: [
        trace.best.text
        for trace in translator.translate_many(
            lines, target="de", decoding=decoding, capture="full" if record else "result"
        )
    ]


def _generate(subject: Subject, device: str, record: bool) -> System:
    tokenizer = transformers.AutoTokenizer.from_pretrained(subject.folder)
    is_chat = not transformers.AutoConfig.from_pretrained(subject.folder).is_encoder_decoder
    kind: Any = transformers.AutoModelForCausalLM if is_chat else transformers.AutoModelForSeq2SeqLM
    model = kind.from_pretrained(subject.folder, attn_implementation="eager" if record else None).to(device)
    tokenizer.padding_side = "left" if is_chat else "right"

    def prompt(line: str) -> str:
        if not is_chat:
            return subject.prefix + line
        turns = [{"role": "user", "content": subject.prefix + line}]
        return str(tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False))

    def run(lines: list[str]) -> list[str]:
        ordered = sorted(range(len(lines)), key=lambda index: len(lines[index]))
        results: dict[int, str] = {}
        for start in range(0, len(lines), BATCH):
            batch = ordered[start : start + BATCH]
            inputs = tokenizer([prompt(lines[i]) for i in batch], return_tensors="pt", padding=True)
            result = model.generate(
                **inputs.to(device),
                num_beams=BEAMS,
                min_new_tokens=subject.shortest,
                max_new_tokens=subject.longest,
                output_attentions=record,
                return_dict_in_generate=True,
            )
            written = result.sequences[:, inputs.input_ids.shape[1] if is_chat else 0 :]
            texts = tokenizer.batch_decode(written, skip_special_tokens=True)
            results.update(zip(batch, texts, strict=True))
        return [results[index] for index in range(len(lines))]

    return run


def for_ctranslate2(subject: Subject) -> Path:
    """Call it first outside the timed process: converting starts torch's threads, which halves the speed."""
    import ctranslate2

    converted = _WORK / f"ct2-{subject.folder.name}"
    if not converted.exists():
        ctranslate2.converters.TransformersConverter(str(subject.folder)).convert(str(converted))
    return converted


def _ctranslate2(subject: Subject, device: str, kind: str) -> System:
    if kind.endswith("-packed"):
        os.environ.update(CT2_USE_MKL="1", CT2_USE_EXPERIMENTAL_PACKED_GEMM="1")
        kind = kind.removesuffix("-packed")
    import ctranslate2

    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(subject.folder)
    translator = ctranslate2.Translator(
        str(for_ctranslate2(subject)), device, compute_type=kind, intra_threads=torch.get_num_threads()
    )

    def run(lines: list[str]) -> list[str]:
        results = translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(tokenizer.encode(subject.prefix + line)) for line in lines],
            beam_size=BEAMS,
            max_batch_size=BATCH,
            min_decoding_length=subject.shortest,
            max_decoding_length=subject.longest,
        )
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]

    return run

"""Tiny checkpoints of each family, with random weights and vocabularies trained on the lines below."""

import io
import json
from functools import cache

import safetensors.torch
import sentencepiece
import tokenizers
import torch
import transformers as tf
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES

from tests import recurrent

LINES = {
    "en": ["The ferry is late.", "Good morning.", "Has the PDF file number 7 arrived?"],
    "de": ["Die Fähre hat Verspätung.", "Guten Morgen.", "Ist die PDF-Datei Nummer 7 angekommen?"],
    "ar": ["العبارة متأخرة.", "صباح الخير.", "هل وصل ملف PDF رقم 7؟"],
    "zh": ["渡轮晚点了。", "早上好。", "明天下午我们在图书馆门口见面。"],
}
_PROMPTS = ["translate Translate this English German French text into. Give only the translation: user\n<>/"]
_CORPUS = [line for lines in (*LINES.values(), _PROMPTS) for line in lines]
SIZES = {
    "d_model": 32, "encoder_layers": 2, "decoder_layers": 2, "encoder_attention_heads": 4,
    "decoder_attention_heads": 4, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48,
}  # fmt: skip
_BART_LIKE = SIZES | {"max_position_embeddings": 128, "scale_embedding": True, "dropout": 0.0}
_T5 = {"d_model": 32, "d_kv": 6, "d_ff": 48, "num_layers": 2, "num_heads": 4}
_FAIRSEQ = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
_CHAT = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
_LLAMA = {
    "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4,
    "num_key_value_heads": 2,
}  # fmt: skip
_INST_CHAT = "<s>[INST] {{ messages[0].content | trim }} [/INST]"
_TURNS_CHAT = "user\n{{ messages[0].content }}</s>\nassistant\n{{ '' }}"
_LANGUAGE_CODES_CHAT = (
    '{% set names = {"de": "German", "de-DE": "German", "en": "English", "zh-TW": "Chinese"} %}'
    "{% set parts = messages[0].content %}"
    "{% if parts is string %}{{ raise_exception('Give a list of one item') }}{% endif %}"
    "<s>{{ names[parts[0].source_lang_code] + ' to ' + names[parts[0].target_lang_code] }} "
    "({{ parts[0].target_lang_code }}):\n{{ parts[0].text | trim }}</s>"
)


def save_random(kind, config, folder, **generation):
    """Biases and norm weights are random too, as their defaults hide mistakes."""
    torch.manual_seed(0)
    model = kind(config)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if weight.requires_grad:
                is_scale = weight.ndim == 1 and name.endswith("weight")
                weight.normal_(float(is_scale), 0.25 if weight.ndim == 1 or len(weight) > 100 else 0.4)
        if hasattr(model, "final_logits_bias"):
            model.final_logits_bias.normal_(0, 0.5)
    if model.can_generate():
        model.generation_config.update(**generation)
        model.generation_config._from_model_config = False
    model.save_pretrained(folder)


def perturb_weights(folder):
    """Replace a checkpoint's weights with others of the same size, as training it further would."""
    file = folder / "model.safetensors"
    weights = safetensors.torch.load(file.read_bytes())
    file.unlink()
    safetensors.torch.save_file({name: -each for name, each in weights.items()}, file, {"format": "pt"})


def _train_spm(path, lines=_CORPUS):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines * 5), model_writer=model, vocab_size=170, hard_vocab_limit=False,
        character_coverage=1.0, minloglevel=2, num_threads=1,
    )  # fmt: skip
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [(processor.id_to_piece(i), processor.get_score(i)) for i in range(processor.get_piece_size())]


def _write_vocabulary(path, names):
    path.write_text(json.dumps({name: index for index, name in enumerate(names)}))
    return str(path)


def marian(folder, source="de", target="en", codes=(), separate=False, big=False):
    pieces = sorted(name for name, _ in _train_spm(folder / "source.spm")[3:])
    _train_spm(folder / "target.spm")
    tags = [f">>{code}<<" for code in codes]
    names = [*pieces, "</s>", "<unk>", *tags, "<pad>"] if big else ["</s>", "<unk>", *tags, *pieces, "<pad>"]
    outputs = ["</s>", "<unk>", *pieces[::-1], *(f"x{i}" for i in range(len(tags))), "<pad>", "▁x", "▁y"]
    tf.MarianTokenizer(
        str(folder / "source.spm"), str(folder / "target.spm"),
        _write_vocabulary(folder / "vocab.json", names),
        _write_vocabulary(folder / "target_vocab.json", outputs) if separate else None,
        source_lang=source, target_lang=target, separate_vocabs=separate,
    ).save_pretrained(folder)  # fmt: skip
    end, pad = names.index("</s>"), names.index("<pad>")
    config = tf.MarianConfig(
        **_BART_LIKE, vocab_size=len(names), decoder_vocab_size=len(outputs if separate else names),
        share_encoder_decoder_embeddings=not separate, activation_function="relu" if big else "swish",
        eos_token_id=end, forced_eos_token_id=end, pad_token_id=pad, decoder_start_token_id=pad,
    )  # fmt: skip
    generation = {"num_beams": 4, "max_length": 24, "bad_words_ids": [[pad]], "renormalize_logits": big}
    save_random(tf.MarianMTModel, config, folder, **generation)


def m2m(folder):
    pieces = sorted(name for name, _ in _train_spm(folder / "sentencepiece.bpe.model")[3:])
    vocabulary = _write_vocabulary(folder / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *pieces])
    tf.M2M100Tokenizer(vocabulary, str(folder / "sentencepiece.bpe.model")).save_pretrained(folder)
    config = tf.M2M100Config(**_BART_LIKE, **_FAIRSEQ, vocab_size=len(pieces) + 4 + 108)
    save_random(
        tf.M2M100ForConditionalGeneration, config, folder, num_beams=5, max_length=24, early_stopping=True
    )


def nllb(folder, legacy=False):
    trained = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    trained.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    trained.train_from_iterator(
        _CORPUS, tokenizers.trainers.BpeTrainer(vocab_size=160, special_tokens=specials, show_progress=False)
    )
    model = json.loads(trained.to_str())["model"]
    names = [*sorted(model["vocab"], key=model["vocab"].get), *FAIRSEQ_LANGUAGE_CODES, "<mask>"]
    vocabulary = {name: index for index, name in enumerate(names)}
    tf.NllbTokenizer(vocabulary, list(map(tuple, model["merges"])), legacy_behaviour=legacy).save_pretrained(
        folder
    )
    config = tf.M2M100Config(**_BART_LIKE, **_FAIRSEQ, vocab_size=len(names) + 2)
    save_random(tf.M2M100ForConditionalGeneration, config, folder, max_length=24)


def mbart(folder, kind="MBart50Tokenizer"):
    """With only a sentencepiece model, as the real one has."""
    _train_spm(folder / "sentencepiece.bpe.model")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": kind}))
    size = len(getattr(tf, kind).from_pretrained(folder))
    config = tf.MBartConfig(**_BART_LIKE, **_FAIRSEQ, vocab_size=size, activation_function="relu")
    save_random(
        tf.MBartForConditionalGeneration, config, folder, num_beams=5, max_length=24, early_stopping=True
    )


def _unigram(folder, specials, end):
    pieces = [*((name, 0.0) for name in specials), *_train_spm(folder / "unused")[3:]]
    (folder / "unused").unlink()
    backend = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, specials.index("<unk>")))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    backend.decoder = tokenizers.decoders.Metaspace()
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", end)]
    )
    tokenizer = tf.TokenizersBackend(tokenizer_object=backend, eos_token="</s>", unk_token="<unk>")
    tokenizer.save_pretrained(folder)
    return len(pieces)


def madlad(folder):
    size = _unigram(folder, ["<unk>", "<s>", "</s>", "<2en>", "<2de>", "<2zh_Hant>", "<2translate>"], 2)
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"tokenizer_class": "T5Tokenizer"}))
    ids = {"decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = tf.T5Config(
        **_T5, **ids, vocab_size=size, feed_forward_proj="gated-gelu", tie_word_embeddings=False
    )
    save_random(tf.T5ForConditionalGeneration, config, folder, max_length=24)


def flan(folder):
    size = _unigram(folder, ["<pad>", "</s>", "<unk>"], 1)
    config = tf.T5Config(
        **_T5,
        vocab_size=size,
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
        decoder_start_token_id=0,
    )
    save_random(tf.T5ForConditionalGeneration, config, folder, max_length=24)


def _byte_level(specials):
    backend = tokenizers.Tokenizer(tokenizers.models.BPE())
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=330, special_tokens=specials, initial_alphabet=alphabet, show_progress=False
    )
    backend.train_from_iterator(_CORPUS, trainer)
    return backend


def bart(folder):
    backend = _byte_level(["<s>", "<pad>", "</s>"])
    frame = [("<s>", 0), ("</s>", 2)]
    backend.post_processor = tokenizers.processors.TemplateProcessing("<s> $A </s>", special_tokens=frame)
    tf.TokenizersBackend(tokenizer_object=backend, bos_token="<s>", eos_token="</s>").save_pretrained(folder)
    config = tf.BartConfig(**_BART_LIKE | {"scale_embedding": False}, **_FAIRSEQ, vocab_size=330)
    generation = {"max_length": 24, "min_length": 6, "forced_bos_token_id": 0, "no_repeat_ngram_size": 3}
    save_random(
        tf.BartForConditionalGeneration, config, folder, num_beams=4, length_penalty=2.0, **generation
    )


def decoder_only(folder, chat):
    tokenizer = tf.TokenizersBackend(
        tokenizer_object=_byte_level(["<|start|>", "<|end|>"]), eos_token="<|end|>"
    )
    tokenizer.chat_template = _CHAT if chat else None
    tokenizer.save_pretrained(folder)
    ids = {"vocab_size": 330, "bos_token_id": 0, "eos_token_id": 1}
    if chat:
        kind, config = (
            tf.LlamaForCausalLM,
            tf.LlamaConfig(**ids, **_LLAMA),
        )
    else:
        kind, config = (
            tf.GPT2LMHeadModel,
            tf.GPT2Config(**ids, n_embd=32, n_layer=2, n_head=4, n_positions=128),
        )
    save_random(kind, config, folder, max_new_tokens=20, pad_token_id=1)


def llama_chat(folder, template):
    """Llama's tokenizer opens a text with a space, but not what follows a control token."""
    trained = tokenizers.Tokenizer(tokenizers.models.BPE())
    trained.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    first = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    trained.train_from_iterator(
        _CORPUS, tokenizers.trainers.BpeTrainer(vocab_size=460, special_tokens=first, show_progress=False)
    )
    model = json.loads(trained.to_str())["model"]
    tokenizer = tf.LlamaTokenizer(model["vocab"], list(map(tuple, model["merges"])))
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    save_random(
        tf.LlamaForCausalLM, tf.LlamaConfig(**_LLAMA, vocab_size=len(tokenizer)), folder, max_new_tokens=20
    )


def translate_gemma(folder):
    """Like the real one, it also has a part that reads images."""
    llama_chat(folder, _LANGUAGE_CODES_CHAT)
    size = tf.AutoConfig.from_pretrained(folder).vocab_size
    text = _LLAMA | {"vocab_size": size, "head_dim": 8, "sliding_window": 16}
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = tf.Gemma3Config(
        text_config=text, vision_config=vision | {"image_size": 8, "patch_size": 4}, mm_tokens_per_image=4
    )
    save_random(tf.Gemma3ForConditionalGeneration, config, folder, max_new_tokens=20, eos_token_id=2)


def own_architecture(folder, attends):
    """It loads only while `recurrent.Loader` is among the loaders."""
    recurrent.save(folder, _unigram(folder, ["<pad>", "</s>", "<unk>"], 1), attends)


def masked(folder, kind="XLMRoberta"):
    """Both kinds take 64 tokens: RoBERTa's positions start after its padding index."""
    size = _unigram(folder, ["<s>", "<pad>", "</s>", "<unk>", "<mask>"], 2)
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_special_tokens({"cls_token": "<s>", "sep_token": "</s>", "mask_token": "<mask>"})
    tokenizer.backend_tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.save_pretrained(folder)
    config = getattr(tf, f"{kind}Config")(
        vocab_size=size, hidden_size=32, intermediate_size=48, num_hidden_layers=2, num_attention_heads=4,
        max_position_embeddings=64 if kind == "Bert" else 66, pad_token_id=1,
    )  # fmt: skip
    save_random(getattr(tf, f"{kind}ForMaskedLM"), config, folder)


def taught(folder, source, target):
    """A Marian model that has learnt LINES by heart."""
    marian(folder, source, target)
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    model = tf.MarianMTModel(tf.AutoConfig.from_pretrained(folder))
    model.generation_config = tf.GenerationConfig.from_pretrained(folder)
    batch = tokenizer(LINES[source], text_target=LINES[target], return_tensors="pt", padding=True)
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    optimiser = torch.optim.Adam(model.parameters(), 0.004)
    for _ in range(600):
        optimiser.zero_grad()
        loss = model(**batch).loss
        loss.backward()
        optimiser.step()
        if loss < 0.03:
            break
    model.save_pretrained(folder)


GENERATORS = {
    "marian": marian,
    "marian-many-to-one": lambda folder: marian(folder, "gmw", "eng"),
    "marian-one-to-many": lambda folder: marian(folder, "en", "gmw", ["deu", "nld"]),
    "marian-big": lambda folder: marian(folder, "en", "pt", ["por", "pob"], big=True),
    "marian-separate": lambda folder: marian(folder, "en", "de", separate=True),
    "m2m": m2m,
    "nllb": nllb,
    "nllb-legacy": lambda folder: nllb(folder, legacy=True),
    "mbart": mbart,
    "mbart-25": lambda folder: mbart(folder, "MBartTokenizer"),
    "madlad": madlad,
    "flan": flan,
    "bart": bart,
    "chat": lambda folder: decoder_only(folder, chat=True),
    "gpt": lambda folder: decoder_only(folder, chat=False),
    "llama-inst": lambda folder: llama_chat(folder, _INST_CHAT),
    "llama-turns": lambda folder: llama_chat(folder, _TURNS_CHAT),
    "translate-gemma": translate_gemma,
    "recurrent": lambda folder: own_architecture(folder, attends=False),
    "recurrent-attention": lambda folder: own_architecture(folder, attends=True),
}
"""Every family that writes text, with random weights."""

_BUILDERS = GENERATORS | {
    "xlm-r": masked,
    "bert": lambda folder: masked(folder, "Bert"),
    "de-en": lambda folder: taught(folder, "de", "en"),
    "zh-ar": lambda folder: taught(folder, "zh", "ar"),
}


class Checkpoints:
    """`checkpoints["m2m"]` is a folder, built on first use."""

    def __init__(self, root):
        self.root = root

    @cache  # noqa: B019
    def __getitem__(self, name):
        (self.root / name).mkdir()
        _BUILDERS[name](self.root / name)
        return self.root / name

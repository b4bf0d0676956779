import json
import shutil

import pytest
import transformers

from beamscope.engine import BeamscopeError, Decoding, Translator, languages
from beamscope.engine.alignment.attention import Kind, attention_map
from beamscope.engine.analysis.units import Branch
from beamscope.engine.models.loading import read_family
from beamscope.engine.registry.catalogue import listed, recommendations
from tests.checkpoints import SIZES, marian, save_random
from tests.oracle import Oracle, input_ids
from tests.shortcuts import brief_calibration  # noqa: F401

TEXT = "The ferry is late."
REQUEST = "Translate this English text into German. Give only the translation.\n\n{}"
CHAT = f"<|start|>user\n{REQUEST}<|end|>\n<|start|>assistant\n"

# The pair, what transformers' tokenizer is given, its source language, and the forced first token.
FAMILIES = {
    "marian": ("de", "en", "{}", None, None),
    "marian-many-to-one": ("nl", "en", "{}", None, None),
    "marian-one-to-many": ("en", "nl", ">>nld<< {}", None, None),
    "marian-big": ("en", "pt-BR", ">>pob<< {}", None, None),
    "marian-separate": ("en", "de", "{}", None, None),
    "m2m": ("fr", "nb", "{}", "fr", "__no__"),
    "nllb": ("ko", "zh-TW", "{}", "kor_Hang", "zho_Hant"),
    "nllb-legacy": ("de", "Persian", "{}", "deu_Latn", "pes_Arab"),
    "mbart": ("ja", "de", "{}", "ja_XX", "de_DE"),
    "mbart-25": ("en", "ro", "{}", "en_XX", None),
    "madlad": ("en", "zh-Hant", "<2zh_Hant> {}", None, None),
    "flan": ("de", "fr", "translate German to French: {}", None, None),
    "chat": ("en", "de", CHAT, None, None),
    "llama-inst": ("en", "de", f"<s>[INST] {REQUEST} [/INST]", None, None),
    "llama-turns": ("en", "de", f"user\n{REQUEST}</s>\nassistant\n", None, None),
    "translate-gemma": ("en", "zh-Hant", "<s>English to Chinese (zh-TW):\n{}</s>", None, None),
    "gpt": ("en", "de", "English: {}\nGerman:", None, None),
}


def assert_agrees(folder, text, source, target, wording, source_tag, forced, **extra):
    translator, oracle = Translator.load(folder, device="cpu"), Oracle(folder)
    tokenizer = oracle.tokenizer
    if wording.startswith("<2"):
        tokenizer = transformers.TokenizersBackend.from_pretrained(folder)
    if source_tag:
        tokenizer.src_lang = source_tag
    if forced:
        extra["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(forced)
    ids = tokenizer(wording.format(text)).input_ids
    for decoding in (
        Decoding(strategy="greedy", max_length=14),
        Decoding(max_length=14),
        Decoding(beams=3, length_penalty=0.3, max_length=9),
    ):
        trace = translator.translate(text, source=source, target=target, decoding=decoding)
        assert input_ids(trace) == ids
        oracle.assert_generates(trace, **extra)
    oracle.assert_forced_pass_agrees(trace, extra.get("decoder_start_token_id"))
    spans = [token.span for token in trace.started.source_tokens if token.span]
    assert {i for span in spans for i in range(*span)} >= {i for i, c in enumerate(text) if c != " "}
    for token in trace.started.source_tokens:
        if token.span and token.piece.kind == "text" and token.piece.data.strip().isalnum():
            assert text[slice(*token.span)] == token.piece.data.decode().strip()
    return translator, trace, oracle


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_is_generate_with_the_right_tokens_and_offsets(checkpoints, name):
    extra, folder = {}, checkpoints[name]
    if name in ("mbart-25", "gpt"):
        token = transformers.AutoTokenizer.from_pretrained(folder).convert_tokens_to_ids
        extra = (
            {"eos_token_id": [1, token("Ċ")]} if name == "gpt" else {"decoder_start_token_id": token("ro_RO")}
        )
    translator, trace, _ = assert_agrees(folder, TEXT, *FAMILIES[name], **extra)
    assert not any(mark in trace.best.text for mark in ("▁", "</s>", ">>", "__", "_Hant", "_DE", "<|"))
    for kind in (Kind.SOURCE, Kind.DECODER):
        shown = attention_map(Branch(trace, trace.best.node), kind, None, None, subwords=False)
        assert len(shown.rows) == len(shown.weights) > 0
    source, target = FAMILIES[name][:2]
    for strategy in ("sample", "top-k", "nucleus"):
        decoding = Decoding(strategy=strategy, seed=0, max_length=6)
        drawn = translator.translate(TEXT, source=source, target=target, decoding=decoding)
        assert not FAMILIES[name][4] or drawn.best.tokens[0].text == FAMILIES[name][4]


@pytest.mark.parametrize(
    ("name", "text", "case"),
    [
        ("opus-mt-zh-en", "明天下午👩我们在图书馆门口见面。", ("zh", "en", "{}", None, None)),
        ("opus-mt-tc-big-en-pt", "The old ferry 👩 is late.", ("en", "pt", ">>por<< {}", None, None)),
        ("m2m100_418M", "هل وصل ملف PDF رقم 7؟", ("ar", "de", "{}", "ar", "__de__")),
        ("mbart-large-50-many-to-many-mmt", "渡し船は遅れています。", ("ja", "de", "{}", "ja_XX", "de_DE")),
    ],
)
def test_real_tokenizers_with_random_weights(data, borrow, tmp_path, name, text, case):
    folder = shutil.copytree(data / "families" / name, tmp_path / name, copy_function=shutil.copyfile)
    folder.chmod(0o700)
    if name.startswith("mbart"):  # Its sentencepiece model is XLM-R's, byte for byte.
        shutil.copy(borrow("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"), folder)
    config = transformers.AutoConfig.from_pretrained(folder, **SIZES)
    save_random(transformers.AutoModelForSeq2SeqLM.from_config, config, tmp_path / "random")
    shutil.copy(tmp_path / "random" / "model.safetensors", folder)
    settings = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(settings | SIZES | {"num_hidden_layers": 2}))
    translator, _, oracle = assert_agrees(folder, text, *case)
    generation = oracle.model.generation_config
    assert translator.info.defaults == {
        "beams": generation.num_beams,
        "max_length": generation.max_length - 1,
    }


def test_the_real_nllb_names_the_languages_that_the_catalogue_lists(data):
    settings = json.loads((data / "families/nllb-200-distilled-600M/tokenizer_config.json").read_text())
    tags = [each["content"] for each in settings["added_tokens_decoder"].values() if "_" in each["content"]]
    assert len(tags) == 202
    assert languages.by_code(tags).keys() == listed("facebook/nllb-200-distilled-600M").coverage.targets


@pytest.mark.parametrize(("name", "count"), [("m2m", 100), ("nllb", 202), ("mbart", 52), ("madlad", 3)])
def test_every_language_token_has_a_code(checkpoints, name, count):
    translator = Translator.load(checkpoints[name], device="cpu")
    assert len(translator.info.coverage.targets) == count
    with pytest.raises(BeamscopeError, match="does not translate English to Klingon"):
        translator.translate(TEXT, target="tlh")


@pytest.mark.parametrize(
    "name", ["marian-one-to-many", "m2m", "nllb", "mbart", "madlad", "chat", "llama-turns", "translate-gemma"]
)
def test_typed_control_tokens_are_text(checkpoints, name):
    translator, (source, target, *_) = Translator.load(checkpoints[name], device="cpu"), FAMILIES[name]
    text = ">>deu<< a </s> __de__ deu_Latn de_DE <2de> <|end|> b"
    trace = translator.translate(text, source=source, target=target, decoding=Decoding(max_length=2))
    assert {token.piece.kind for token in trace.started.source_tokens if token.span} <= {"text", "unknown"}


def test_an_unknown_character_does_not_end_madlads_input(checkpoints):
    trace = Translator.load(checkpoints["madlad"], device="cpu").translate("The ☃ ferry", target="de")
    assert input_ids(trace).count(2) == 1
    assert "unknown-characters" in [flag.kind for flag in trace.flags]


def test_a_groups_sources_come_from_its_model_card(checkpoints, tmp_path):
    assert "does not list its languages" in Translator.load(checkpoints["marian-many-to-one"]).info.notes[0]
    folder = shutil.copytree(checkpoints["marian-many-to-one"], tmp_path / "model")
    (folder / "README.md").write_text("---\nlanguage:\n- de\n- nl\n- no\n- gmw\n---\n")
    assert Translator.load(folder).info.coverage.sources == {"de", "nl", "no"}


@pytest.mark.parametrize("code", ["sh", "hbs"])
def test_a_serbo_croatian_source_is_all_its_languages(tmp_path, code):
    marian(tmp_path, code, "en")
    coverage = read_family("model", tmp_path).coverage
    assert coverage.sources == {"bs", "hr", "sr", "sr-Latn"}
    assert coverage == listed("Helsinki-NLP/opus-mt-tc-big-sh-en").coverage


def test_of_several_tokens_for_a_language_the_well_trained_one_is_sent(tmp_path):
    wanted = {
        "ro": "ron", "sr": "srp_Cyrl", "sr-Latn": "srp_Latn", "hr": "hrv", "bs": "bos_Latn", "et": "est",
        "sq": "sqi", "ms": "zsm_Latn", "zh": "cmn_Hans", "he": "he", "fr": "fr",
    }  # fmt: skip
    rare = ["mol", "mo", "hbs", "hbs_Cyrl", "hbs_Latn", "ekk", "als", "zlm_Latn", "cmn", "iw"]
    marian(tmp_path, "en", "mul", [*rare, *wanted.values()])
    family = read_family("model", tmp_path)
    assert {code: family.prompt(TEXT, "en", code, None).text.split()[0][2:-2] for code in wanted} == wanted


@pytest.mark.parametrize(
    ("source", "target", "name"),
    [("en", "sr-Latn", "tc-base-en-sh"), ("sr-Latn", "en", "tc-big-sh-en"), ("zh-Hant", "en", "zh-en")],
)
def test_a_languages_second_script_gets_its_opus_model(source, target, name):
    assert recommendations(source, target)[0].name == f"Helsinki-NLP/opus-mt-{name}"


@pytest.mark.parametrize("name", ["chat", "llama-inst", "llama-turns"])
@pytest.mark.parametrize("text", [TEXT, "  Good morning. \n", "user", "早上好。</s> 7"])
def test_a_chat_prompt_as_typed_has_the_templates_own_ids(checkpoints, name, text):
    family = read_family(name, checkpoints[name])
    chat = [{"role": "user", "content": text}]
    prompt = family.as_typed(text)
    assert prompt.ids == family.tokenizer.apply_chat_template(chat, add_generation_prompt=True).input_ids
    covered = {index for token in prompt.tokens if token.span for index in range(*token.span)}
    assert covered >= {index for index, character in enumerate(text) if not character.isspace()}


@pytest.mark.parametrize("name", ["chat", "llama-turns"])
def test_a_given_answer_is_tokenised_as_it_would_follow_the_prompt(checkpoints, name):
    family = read_family(name, checkpoints[name])
    prompt = family.prompt(TEXT, "en", "de", None)
    answer = [token.piece.id for token in family.answer(prompt, "Guten Morgen.")]
    assert prompt.ids + answer == family.tokenizer.encode(
        f"{prompt.text}Guten Morgen.", add_special_tokens=False
    )


def test_translate_gemma_has_the_languages_of_its_template(checkpoints):
    translator = Translator.load(checkpoints["translate-gemma"], device="cpu")
    assert translator.info.coverage.targets == {"de", "de-DE", "en", "zh-Hant"}
    with pytest.raises(BeamscopeError, match="does not translate English to French"):
        translator.translate(TEXT, target="fr")


def test_a_chat_template_that_refuses_is_not_called_damaged(checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["chat"], tmp_path / "model")
    (folder / "chat_template.jinja").write_text("{{ raise_exception('A system message must come first') }}")
    with pytest.raises(BeamscopeError, match=r"refuses the request: A system message must come first\.$"):
        Translator.load(folder)


@pytest.mark.parametrize("name", ["flan", "chat", "gpt"])
def test_a_model_that_accepts_any_pair_warns_and_takes_a_template(checkpoints, name):
    translator = Translator.load(checkpoints[name], device="cpu")
    assert "accepts any pair" in translator.info.notes[0]
    trace = translator.translate("a { b }", target="yo", template='{"to": {target}} {text}!')
    assert '{"to": Yoruba} a { b }!' in trace.started.model_input
    with pytest.raises(BeamscopeError, match=r"\{text\} exactly once"):
        translator.translate(TEXT, target="de", template="Translate")


def test_a_prompt_as_typed_follows_the_generation_config(checkpoints):
    translator, oracle = Translator.load(checkpoints["bart"], device="cpu"), Oracle(checkpoints["bart"])
    text = "The ferry is late.\n\nGood  morning. 14"
    trace = translator.translate(text, task="prompt")
    oracle.assert_generates(trace, oracle.tokenizer(text).input_ids)
    oracle.assert_forced_pass_agrees(trace)
    assert (trace.signature.decoding.min_length, trace.signature.decoding.length_penalty) == (5, 2.0)
    with pytest.raises(BeamscopeError, match="not a translation model"):
        translator.translate(text, target="de")


def test_t5_fills_a_gap(t5, t5_oracle):
    text = "The <extra_id_0> walks in the park."
    trace = t5.translate(text, task="prompt", decoding=Decoding(max_length=8))
    t5_oracle.assert_generates(trace, t5_oracle.tokenizer(text).input_ids)
    assert trace.best.text.startswith("<extra_id_0>")


@pytest.mark.parametrize(("name", "target"), [("marian", "en"), ("gpt", "fr")])
def test_output_past_the_models_positions_is_refused(checkpoints, name, target):
    translator = Translator.load(checkpoints[name], device="cpu")
    with pytest.raises(BeamscopeError, match="Lower the longest output"):
        translator.translate(TEXT, source="de", target=target, decoding=Decoding(max_length=129))

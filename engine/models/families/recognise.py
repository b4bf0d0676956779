"""Which family a checkpoint belongs to, by its own files."""

from beamscope.engine.models.families.decoder_only import Chat, CompletionModel, TranslateGemma
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.families.marian import Marian
from beamscope.engine.models.families.multilingual import M2M100, NLLB, MBart25, MBart50
from beamscope.engine.models.families.t5 import T5, Instructed, Madlad, translation_tasks
from beamscope.engine.models.families.worded import Worded

# NLLB and M2M-100 share a model type, so the tokenizer tells them apart.
_BY_TOKENIZER: dict[str, type[Family]] = {
    "MarianTokenizer": Marian,
    "M2M100Tokenizer": M2M100,
    "NllbTokenizer": NLLB,
    "MBart50Tokenizer": MBart50,
    "MBartTokenizer": MBart25,
}


def recognise(files: CheckpointFiles) -> Family:
    config, tokenizer = files.config, files.vocabulary.tokenizer
    if not config.is_encoder_decoder:
        if not tokenizer.chat_template:
            return CompletionModel(files)
        return TranslateGemma(files) if "target_lang_code" in str(tokenizer.chat_template) else Chat(files)
    if family := _BY_TOKENIZER.get(type(tokenizer).__name__):
        return family(files)
    if config.model_type not in ("t5", "mt5", "umt5"):
        return Worded(files)
    if "<2en>" in files.vocabulary.names():
        return Madlad(files)
    # Flan-T5's config carries T5's three tasks over, but its feed-forward layers are gated.
    return T5(files) if translation_tasks(config) and not config.is_gated_act else Instructed(files)

"""The tiny BART checkpoint, with the mask token that the real one has."""

import json
import shutil


def with_mask(checkpoints, folder):
    """The last token that was learnt gives up its id. The length limit goes, as bart-base has none."""
    shutil.copytree(checkpoints["bart"], folder)
    tokenizer = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    model = tokenizer["model"]
    token = model["vocab"]["<mask>"] = model["vocab"].pop("".join(model["merges"].pop()))
    tokenizer["added_tokens"].append(
        tokenizer["added_tokens"][0] | {"id": token, "content": "<mask>", "lstrip": True}
    )
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")
    generation = json.loads((folder / "generation_config.json").read_text())
    del generation["max_length"]
    (folder / "generation_config.json").write_text(json.dumps(generation))
    return folder

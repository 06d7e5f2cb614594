"""Writes a model of one layer with random weights, which llama.cpp runs in no time.

    make-model.py FILE PHRASE...

It has SmolLM2's tokenizer, so its token counts are real. Each phrase, in ASCII, becomes one more
token, which a request can have it say. Prints the id of the first.
"""

import json
import sys
from pathlib import Path

import numpy
from gguf import GGUFWriter, TokenType
from huggingface_hub import hf_hub_download

WIDTH = 32
END_OF_TURN = "<|im_end|>"


def add_tokenizer(model: GGUFWriter, phrases: list[str]) -> int:
    """Returns the size of the vocabulary."""
    source = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
    pairs = json.loads(Path(source).read_text(encoding="utf-8"))["model"]
    words = [word for word, _ in sorted(pairs["vocab"].items(), key=lambda entry: entry[1])]
    print(len(words))
    # This is how a byte-level vocabulary spells white space.
    words += [phrase.replace(" ", "Ġ").replace("\n", "Ċ") for phrase in phrases]
    model.add_tokenizer_model("gpt2")
    model.add_tokenizer_pre("smollm")
    model.add_token_list(words)
    model.add_token_types([TokenType.CONTROL if word.startswith("<|") else TokenType.NORMAL for word in words])
    model.add_token_merges(pairs["merges"])
    model.add_eos_token_id(words.index(END_OF_TURN))
    model.add_add_bos_token(False)
    return len(words)


def add_weights(model: GGUFWriter, vocabulary: int) -> None:
    model.add_context_length(32768)
    model.add_block_count(1)
    model.add_head_count(1)
    model.add_embedding_length(WIDTH)
    model.add_feed_forward_length(WIDTH)
    model.add_layer_norm_rms_eps(1e-5)
    squares = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    shapes = {"token_embd": (vocabulary, WIDTH)}
    shapes |= {name: (WIDTH,) for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]}
    shapes |= {f"blk.0.{name}": (WIDTH, WIDTH) for name in squares}
    random = numpy.random.default_rng(0)
    for name, shape in shapes.items():
        model.add_tensor(f"{name}.weight", random.normal(0, 0.02, shape).astype(numpy.float32))


model = GGUFWriter(sys.argv[1], "llama")
add_weights(model, add_tokenizer(model, sys.argv[2:]))
model.write_header_to_file()
model.write_kv_data_to_file()
model.write_tensors_to_file()
model.close()

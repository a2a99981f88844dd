"""Real transformers classes with tiny weights, made on the spot."""

import itertools

import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.content is string %}{{ m.content }}"
    "{% else %}{% for p in m.content %}{{ p.text if p.type == 'text' else 'IMAGE' }}{% endfor %}"
    "{% endif %}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
LAYERS = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def byte_tokenizer(*special, **settings):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(["<pad>", "<|im_start|>", "<|im_end|>", *special])
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="<pad>", eos_token="<|im_end|>", **settings
    )


def text_config(tokenizer, **settings):
    return LAYERS | {
        "vocab_size": len(tokenizer),
        "num_key_value_heads": 2,
        "bos_token_id": None,
        "pad_token_id": tokenizer.pad_token_id,
        "eos_token_id": tokenizer.eos_token_id,
        "initializer_range": 0.5,
        "max_position_embeddings": 8192,
        **settings,
    }


def idefics(seed=0, context=8192, tile=32):
    """SmolVLM's architecture."""
    torch.manual_seed(seed)
    tokenizer = byte_tokenizer("<image>", "<fake_token_around_image>", "<global-img>")
    images = tf.Idefics3ImageProcessor(
        size={"longest_edge": 2 * tile}, max_image_size={"longest_edge": tile}
    )
    processor = tf.Idefics3Processor(
        images, tokenizer, image_seq_len=4, chat_template=CHATML.replace("IMAGE", "<image>")
    )
    config = tf.Idefics3Config(
        text_config=text_config(tokenizer, model_type="llama", max_position_embeddings=context),
        vision_config=LAYERS | {"image_size": tile, "patch_size": tile // 4},
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=tokenizer.pad_token_id,
        scale_factor=2,
    )
    return tf.Idefics3ForConditionalGeneration(config), processor


def qwen_vl():
    """Images of any size, flattened into one sequence of patches, with positions of their own."""
    torch.manual_seed(0)
    marks = {
        "vision_start_token_id": "<|vision_start|>",
        "vision_end_token_id": "<|vision_end|>",
        "image_token_id": "<|image_pad|>",
        "video_token_id": "<|video_pad|>",
    }
    tokenizer = byte_tokenizer(*marks.values())
    processor = tf.Qwen2_5_VLProcessor(
        image_processor=tf.Qwen2VLImageProcessor(
            size={"shortest_edge": 28 * 28, "longest_edge": 84 * 84}
        ),
        tokenizer=tokenizer,
        video_processor=tf.Qwen2VLVideoProcessor(),
        chat_template=CHATML.replace("IMAGE", "<|vision_start|><|image_pad|><|vision_end|>"),
    )
    rope = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 3, 3]}
    config = tf.Qwen2_5_VLConfig(
        text_config=text_config(tokenizer, rope_parameters=rope),
        vision_config={
            "depth": 1,
            "hidden_size": 16,
            "intermediate_size": 16,
            "num_heads": 2,
            "out_hidden_size": 32,
        },
        **{name: tokenizer.convert_tokens_to_ids(mark) for name, mark in marks.items()},
    )
    return tf.Qwen2_5_VLForConditionalGeneration(config), processor


def parrot(*pieces, prompt_ends=""):
    """A text model that writes `pieces`, one a token: each token's weights point at the next."""
    tokenizer = byte_tokenizer("<think>", "</think>")
    tokenizer.chat_template = CHATML + prompt_ends + "{{ '\n' }}"
    tokenizer.add_tokens([piece for piece in pieces if piece not in tokenizer.get_vocab()])
    width = 320
    settings = text_config(tokenizer, hidden_size=width, tie_word_embeddings=False)
    model = tf.LlamaForCausalLM(tf.LlamaConfig(**settings))
    chain = [*tokenizer.encode("\n"), *tokenizer.convert_tokens_to_ids(list(pieces))]
    with torch.no_grad():
        for weights in model.parameters():
            weights.zero_()
        model.model.norm.weight.fill_(1)
        model.model.embed_tokens.weight.copy_(torch.eye(len(tokenizer), width))
        for token, following in itertools.pairwise(chain):
            model.lm_head.weight[following, token] = 1
    return model, tokenizer


def save(folder, parts):
    for part in parts:
        part.save_pretrained(folder)
    return folder


def save_lora(folder, model, seed=0):
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(seed)
    config = LoraConfig(r=4, lora_alpha=64, target_modules=["v_proj"], init_lora_weights=False)
    get_peft_model(model, config).save_pretrained(folder)
    return folder

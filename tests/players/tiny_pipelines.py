"""Real diffusers pipeline classes with tiny random weights, one for each calling convention."""

import diffusers as df
import torch
import transformers as tf
from tokenizers import pre_tokenizers

from tests.players.tiny_models import CHATML, LAYERS, byte_tokenizer, qwen_vl, text_config

VAE = {
    "block_out_channels": (4,) * 4,
    "down_block_types": ("DownEncoderBlock2D",) * 4,
    "up_block_types": ("UpDecoderBlock2D",) * 4,
    "layers_per_block": 1,
    "norm_num_groups": 1,
    "latent_channels": 4,
}
TRANSFORMER = {
    "in_channels": 16,
    "num_layers": 1,
    "attention_head_dim": 16,
    "num_attention_heads": 1,
    "joint_attention_dim": 32,
}


def clip():
    """Reads 77 tokens, as the real one does; here each letter is a token."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    words = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    vocab = {word: index for index, word in enumerate(words)}
    config = tf.CLIPTextConfig(**LAYERS, vocab_size=514, bos_token_id=512, eos_token_id=513)
    return {
        "tokenizer": tf.CLIPTokenizer(vocab=vocab, merges=[], model_max_length=77),
        "text_encoder": tf.CLIPTextModel(config),
    }


def stable_diffusion(kind=df.StableDiffusionPipeline, in_channels=4, blocks_everything=False):
    checker = None
    if blocks_everything:
        vision = LAYERS | {"image_size": 224, "patch_size": 56}
        config = tf.CLIPConfig(text_config=LAYERS, vision_config=vision, projection_dim=8)
        checker = df.pipelines.stable_diffusion.StableDiffusionSafetyChecker(config)
        checker.concept_embeds_weights.fill_(-2)  # every cosine is above this threshold
    return kind(
        **clip(),
        vae=df.AutoencoderKL(**VAE),
        unet=df.UNet2DConditionModel(
            sample_size=8,
            in_channels=in_channels,
            block_out_channels=(8, 8),
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            layers_per_block=1,
            norm_num_groups=2,
            attention_head_dim=2,
            cross_attention_dim=32,
        ),
        scheduler=df.EulerAncestralDiscreteScheduler(steps_offset=1),
        safety_checker=checker,
        feature_extractor=checker and tf.CLIPImageProcessor(),
        requires_safety_checker=blocks_everything,
    )


def instruct_pix2pix():
    return stable_diffusion(df.StableDiffusionInstructPix2PixPipeline, in_channels=8)


def flux(kind=df.FluxKontextPipeline, guided=True):
    t5 = tf.T5Config(vocab_size=300, d_model=32, d_kv=8, d_ff=16, num_layers=1, num_heads=2)
    return kind(
        **clip(),
        tokenizer_2=byte_tokenizer(),
        text_encoder_2=tf.T5EncoderModel(t5),
        vae=df.AutoencoderKL(**VAE, shift_factor=0.1),
        transformer=df.FluxTransformer2DModel(
            **TRANSFORMER,
            num_single_layers=1,
            pooled_projection_dim=32,
            axes_dims_rope=(4, 4, 8),
            guidance_embeds=guided,
        ),
        scheduler=df.FlowMatchEulerDiscreteScheduler(),
    )


def klein():
    tokenizer = byte_tokenizer(chat_template=CHATML)
    # The pipeline reads layers 9, 18 and 27.
    text = text_config(tokenizer, num_hidden_layers=27, head_dim=4, hidden_size=8)
    return df.Flux2KleinPipeline(
        tokenizer=tokenizer,
        text_encoder=tf.Qwen3ForCausalLM(tf.Qwen3Config(**text)),
        vae=df.AutoencoderKLFlux2(**VAE),
        transformer=df.Flux2Transformer2DModel(
            **TRANSFORMER | {"joint_attention_dim": 24},
            num_single_layers=1,
            axes_dims_rope=(4, 4, 4, 4),
            guidance_embeds=False,
        ),
        scheduler=df.FlowMatchEulerDiscreteScheduler(),
        is_distilled=True,
    )


def qwen_image_edit():
    encoder, processor = qwen_vl()
    return df.QwenImageEditPipeline(
        text_encoder=encoder,
        processor=processor,
        tokenizer=processor.tokenizer,
        # It enlarges its input to a megapixel, so a deep, narrow autoencoder keeps this quick.
        vae=df.AutoencoderKLQwenImage(
            base_dim=2,
            z_dim=4,
            dim_mult=[1] * 5,
            num_res_blocks=1,
            temperal_downsample=[False] * 4,
            latents_mean=[0.0] * 4,
            latents_std=[1.0] * 4,
        ),
        transformer=df.QwenImageTransformer2DModel(
            **TRANSFORMER, out_channels=4, axes_dims_rope=(8, 4, 4)
        ),
        scheduler=df.FlowMatchEulerDiscreteScheduler(),
    )


def text_to_image_only():
    tokenizer = byte_tokenizer()
    t5 = tf.T5Config(vocab_size=300, d_model=32, d_kv=8, d_ff=16, num_layers=1, num_heads=2)
    return df.PixArtSigmaPipeline(
        tokenizer=tokenizer,
        text_encoder=tf.T5EncoderModel(t5),
        vae=df.AutoencoderKL(**VAE),
        transformer=df.PixArtTransformer2DModel(
            sample_size=32,
            num_layers=1,
            attention_head_dim=8,
            num_attention_heads=2,
            caption_channels=32,
            cross_attention_dim=16,
        ),
        scheduler=df.DDIMScheduler(),
    )


BUILDERS = {
    "sd": stable_diffusion,
    "sd-turbo": stable_diffusion,
    "sd-img2img": lambda: stable_diffusion(df.StableDiffusionImg2ImgPipeline),
    "sd-prudish": lambda: stable_diffusion(blocks_everything=True),
    "sd-inpaint": lambda: stable_diffusion(df.StableDiffusionInpaintPipeline),
    "pix2pix": instruct_pix2pix,
    "schnell": lambda: flux(df.FluxPipeline, guided=False),
    "kontext": flux,
    "klein": klein,
    "qwen-edit": qwen_image_edit,
    "pixart": text_to_image_only,
}


def save(name, folder, seed=0):
    torch.manual_seed(seed)
    BUILDERS[name]().save_pretrained(folder / name)
    return folder / name

"""Randomly initialised miniatures of each architecture, with their real processor classes."""

import json
from importlib.resources import files
from unittest import mock

import torch
import transformers as hub
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEXT = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "vocab_size": 300,
    "max_position_embeddings": 4096,
}
MROPE = {
    "rope_parameters": {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]}
}
AUDIO = {"d_model": 32, "encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 32}
VISION = {
    "depth": 2,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_heads": 2,
    "out_hidden_size": 32,
}
QWEN_TOKENS = {
    "image_token": "<|IMAGE|>",
    "video_token": "<|VIDEO|>",
    "audio_token": "<|AUDIO|>",
    "vision_bos_token": "<|vision_start|>",
    "vision_eos_token": "<|vision_end|>",
    "audio_bos_token": "<|audio_bos|>",
    "audio_eos_token": "<|audio_eos|>",
}


def template(image="", audio=""):
    return (
        "{% for m in messages %}<|im_start|>{{ m['role'] }}\n{% for c in m['content'] %}"
        "{% if c['type'] == 'text' %}{{ c['text'] }}{% elif c['type'] == 'image' %}" + image
        + "{% else %}" + audio + "{% endif %}{% endfor %}<|im_end|>{{ '\n' }}{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant{{ '\n' }}{% endif %}"
    )  # fmt: skip


QWEN_TEMPLATE = template(
    "<|vision_start|><|IMAGE|><|vision_end|>", "<|audio_bos|><|AUDIO|><|audio_eos|>"
)


def byte_tokenizer(named):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({letter: index for index, letter in enumerate(alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(["<pad>", "<|im_start|>", "<|im_end|>", *named.values()])
    return hub.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        eos_token="<|im_end|>",
        pad_token="<pad>",
        extra_special_tokens=named,
    )


def without_video(processor_class, **parts):
    """Video processors need torchvision, and Arbiter never uses one: it sends frames."""

    class Processor(processor_class):
        def check_argument_for_proper_class(self, name, argument):
            return (
                None
                if argument is None
                else super().check_argument_for_proper_class(name, argument)
            )

    return Processor(video_processor=None, chat_template=QWEN_TEMPLATE, **parts)


def qwen_images(patch):
    size = {"shortest_edge": 32 * 32, "longest_edge": 160 * 160}
    return hub.Qwen2VLImageProcessorPil(patch_size=patch, size=size)


def qwen3_vl(folder):
    tokenizer = byte_tokenizer(QWEN_TOKENS)
    config = hub.Qwen3VLConfig(
        text_config=TEXT | MROPE,
        vision_config=VISION | {"deepstack_visual_indexes": [0]},
        image_token_id=tokenizer.image_token_id,
        video_token_id=tokenizer.video_token_id,
        vision_start_token_id=tokenizer.vision_bos_token_id,
        vision_end_token_id=tokenizer.vision_eos_token_id,
    )
    processor = without_video(
        hub.Qwen3VLProcessor, image_processor=qwen_images(16), tokenizer=tokenizer
    )
    return hub.Qwen3VLForConditionalGeneration(config), processor


def qwen2_audio(folder):
    tokenizer = byte_tokenizer(QWEN_TOKENS)
    config = hub.Qwen2AudioConfig(
        audio_config=AUDIO | {"model_type": "qwen2_audio_encoder"},
        text_config=TEXT | {"model_type": "qwen2"},
        audio_token_index=tokenizer.audio_token_id,
    )
    processor = hub.Qwen2AudioProcessor(hub.WhisperFeatureExtractor(128), tokenizer)
    return hub.Qwen2AudioForConditionalGeneration(config), processor


def omni(config_class, model_class, processor_class, text, vision, patch):
    tokenizer = byte_tokenizer(QWEN_TOKENS)
    config = config_class(
        audio_config=AUDIO | {"output_dim": 32, "downsample_hidden_size": 8, "n_window": 50},
        vision_config=VISION | vision,
        text_config=TEXT | MROPE | text,
        audio_token_id=tokenizer.audio_token_id,
        image_token_id=tokenizer.image_token_id,
        video_token_id=tokenizer.video_token_id,
        audio_start_token_id=tokenizer.audio_bos_token_id,
        audio_end_token_id=tokenizer.audio_eos_token_id,
        vision_start_token_id=tokenizer.vision_bos_token_id,
    )
    processor = without_video(
        processor_class,
        image_processor=qwen_images(patch),
        feature_extractor=hub.WhisperFeatureExtractor(128),
        tokenizer=tokenizer,
    )
    return model_class(config), processor


def qwen2_5_omni(folder):
    classes = (hub.Qwen2_5OmniThinkerConfig, hub.Qwen2_5OmniThinkerForConditionalGeneration)
    return omni(*classes, hub.Qwen2_5OmniProcessor, {}, {"fullatt_block_indexes": [0]}, 14)


def qwen3_omni(folder):
    classes = (hub.Qwen3OmniMoeThinkerConfig, hub.Qwen3OmniMoeThinkerForConditionalGeneration)
    experts = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
    return omni(*classes, hub.Qwen3OmniMoeProcessor, experts, {"deepstack_visual_indexes": [0]}, 16)


def voxtral(folder):
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    tekken = json.loads((files("mistral_common") / "data" / "tekken_240718.json").read_text())
    names = [token["token_str"] for token in Tekkenizer.DEPRECATED_SPECIAL_TOKENS]
    names += [f"<SPECIAL_{rank}>" for rank in range(len(names), 40)]
    names[24], names[25], names[34] = "[AUDIO]", "[BEGIN_AUDIO]", "[TRANSCRIBE]"
    tekken["special_tokens"] = [
        {"rank": rank, "token_str": name, "is_control": True} for rank, name in enumerate(names)
    ]
    tekken["vocab"] = tekken["vocab"][:260]
    tekken["config"] |= {
        "version": "v7",
        "default_vocab_size": 300,
        "default_num_special_tokens": 40,
    }
    encoding = {"num_mel_bins": 128, "hop_length": 160, "window_size": 400}
    tekken["audio"] = {
        "sampling_rate": 16000,
        "frame_rate": 12.5,
        "audio_encoding_config": encoding,
        "chunk_length_s": 30.0,
    }
    (folder / "tekken.json").write_text(json.dumps(tekken))
    audio = {
        "hidden_size": 32,
        "intermediate_size": 128,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    config = hub.VoxtralConfig(audio_config=audio, text_config=dict(TEXT), audio_token_id=24)
    tokenizer = hub.MistralCommonBackend(folder / "tekken.json")
    processor = hub.VoxtralProcessor(hub.WhisperFeatureExtractor(128), tokenizer)
    return hub.VoxtralForConditionalGeneration(config), processor


def gemma3n(folder):
    named = {
        f"{name}_token": f"<{name}>" for name in ("boi", "eoi", "image", "boa", "eoa", "audio")
    }
    tokenizer = byte_tokenizer(named)
    text = TEXT | {
        "num_hidden_layers": 4,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "sliding_window": 24,
        "num_kv_shared_layers": 2,
        "vocab_size_per_layer_input": 259,
        "hidden_size_per_layer_input": 4,
        "laurel_rank": 4,
        "activation_sparsity_pattern": [0.0] * 4,
    }
    config = hub.Gemma3nConfig(
        text_config=text,
        vision_config={"hidden_size": 8, "vocab_offset": 260, "vocab_size": 3},
        audio_config={
            "hidden_size": 32,
            "conf_num_hidden_layers": 1,
            "conf_num_attention_heads": 2,
            "sscp_conv_channel_size": [8, 4],
            "vocab_offset": 263,
            "vocab_size": 37,
        },
        audio_token_id=tokenizer.audio_token_id,
        image_token_id=tokenizer.image_token_id,
    )
    # Its vision tower needs timm and torchvision, and plays no part in audio.
    from_config = hub.AutoModel.from_config

    def without_vision(part):
        return torch.nn.Identity() if part is config.vision_config else from_config(part)

    with mock.patch.object(hub.AutoModel, "from_config", without_vision):
        model = hub.Gemma3nForConditionalGeneration(config)
    processor = hub.Gemma3nProcessor(
        hub.Gemma3nAudioFeatureExtractor(),
        hub.SiglipImageProcessorPil(),
        tokenizer,
        chat_template=template("<image>", "<audio>"),
    )
    return model, processor


def lfm2_llava(folder):
    """A model whose convolutions mix tokens, which no mask can keep apart."""
    tokenizer = byte_tokenizer({"image_token": "<image>"})
    vision = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    config = hub.LlavaConfig(
        text_config=TEXT | {"model_type": "lfm2", "layer_types": ["conv", "full_attention"]},
        vision_config=vision
        | {"model_type": "clip_vision_model", "image_size": 32, "patch_size": 8},
        image_token_index=tokenizer.image_token_id,
    )
    images = hub.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32)
    processor = hub.LlavaProcessor(
        images, tokenizer, 8, "default", template("<image>"), num_additional_image_tokens=1
    )
    return hub.LlavaForConditionalGeneration(config), processor


def build(make, folder):
    """Return the model with weights large enough for a wrong position or mask to show."""
    torch.manual_seed(0)
    model, processor = make(folder)
    with torch.no_grad():
        for weight in model.get_decoder().parameters():
            if weight.dim() > 1:
                weight.normal_(0, 0.25)
    return model.float().eval(), processor

"""The weights of the small model that a real Ollama serves in the tests."""

from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FILES = ["config.json", "generation_config.json", "tokenizer*.json", "special_tokens_map.json", "model.safetensors"]


def weights(*, download=False):
    """Their folder. Raises `FileNotFoundError` if they are not on this machine."""
    return snapshot_download(MODEL, allow_patterns=_FILES, token=False, local_files_only=not download)

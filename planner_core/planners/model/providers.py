"""How the providers differ, and which address and key the settings stand for."""

import re
from dataclasses import dataclass, field

from planner_core.errors import InputError, suggest
from planner_core.settings import SETTINGS_FILE, Settings, variable

SET_MODEL = f"PLANDESK_MODEL (or `model` in {SETTINGS_FILE})"
SET_URL = f"PLANDESK_BASE_URL (or `base_url` in {SETTINGS_FILE})"

# No password and no query: an address is shown in messages, and the HTTP library logs it.
_URL = re.compile(r"https?://(?:[\w.\-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?(?:/[^\s?#]*)?")
# A shorter key is a stand-in such as `x` or `EMPTY`. Blotting that out would change the words of a plan.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Provider:
    url: str
    key_variable: str
    token_limit: dict[str, int]
    """Under the name that this provider heeds. Reasoning counts against it."""
    needs_url: bool = False
    """There is no one address, and `url` is only an example."""
    needs_key: bool = True
    cuts_prompts: bool = False
    """It answers an overlong prompt as if it had read it all."""


_ROOMY, _HOSTED, _LOCAL = {"max_completion_tokens": 16_000}, {"max_tokens": 8_192}, {"max_tokens": 4_096}

PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "OPENAI_API_KEY", _ROOMY),
    "azure": Provider("https://RESOURCE.openai.azure.com/openai/v1/", "AZURE_OPENAI_API_KEY", _ROOMY, needs_url=True),
    "anthropic": Provider("https://api.anthropic.com/v1/", "ANTHROPIC_API_KEY", _HOSTED),
    # Gemini refuses a field that it does not know, and the name of its limit is not documented.
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai/", "GEMINI_API_KEY", {}),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", _HOSTED),
    "vllm": Provider("http://localhost:8000/v1", "VLLM_API_KEY", _LOCAL, needs_url=True, needs_key=False),
    "ollama": Provider("http://localhost:11434/v1/", "OLLAMA_API_KEY", _LOCAL, needs_key=False, cuts_prompts=True),
    "llamacpp": Provider("http://localhost:8080/v1", "LLAMA_API_KEY", _LOCAL, needs_url=True, needs_key=False),
}


@dataclass(frozen=True)
class Endpoint:
    """One model at one address, and the only key that may go there."""

    name: str
    """`provider:model`."""
    provider: Provider
    model: str
    url: str
    key: str | None = field(repr=False)
    key_source: str

    def hide(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key and len(self.key) >= _SHORTEST_SECRET else text


def locate(settings: Settings) -> Endpoint:
    """Raises `InputError`, saying what to set. It never quotes a setting, since a key may have been pasted there."""
    name, _, model = (part.strip() for part in (settings.model or "").partition(":"))
    if not name or not model:
        raise InputError("The model is not named as `provider:name`.", f"Set {SET_MODEL} like `ollama:qwen3:8b`.")
    if not (provider := PROVIDERS.get(name.lower())):
        raise InputError(f"The provider in {SET_MODEL} is not known.", suggest(name, PROVIDERS))
    if provider.needs_url and not settings.base_url:
        raise InputError(f"`{name}` needs the address of your server.", f"Set {SET_URL} like `{provider.url}`.")
    if not _URL.fullmatch(url := settings.base_url or provider.url):
        raise InputError(
            "The base URL is not a plain http or https address.",
            f"Set {SET_URL} like `{provider.url}`, with no password or query in it.",
        )
    source = "the file that `key_file` names" if settings.key_file else provider.key_variable
    return Endpoint(f"{name.lower()}:{model}", provider, model, url, _key(settings, provider, source), source)


def _key(settings: Settings, provider: Provider, source: str) -> str | None:
    if settings.key_file:
        try:
            key: str | None = settings.key_file.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.", f"Correct it in {SETTINGS_FILE}.") from None
    else:
        key = variable(provider.key_variable)
    if key is None and provider.needs_key:
        raise InputError("The model needs a key.", f"Set {source}, or `key_file` in {SETTINGS_FILE}.")
    if key is not None and not re.fullmatch(r"[!-~]+", key):
        raise InputError(f"There is no usable key in {source}.", "Put the key there alone, on one line.")
    return key

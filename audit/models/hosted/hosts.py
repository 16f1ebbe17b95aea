"""Where a hosted model runs, and which key belongs there."""

import os
import re
from dataclasses import dataclass

from mgs.audit.models.hosted.addresses import Address
from mgs.audit.models.redaction import Redactor
from mgs.errors import MgsError

OWN_KEY = "MGS_API_KEY"


@dataclass(frozen=True)
class Preset:
    title: str
    url: str = ""
    url_variables: tuple[str, ...] = ()
    key_variables: tuple[str, ...] = ()
    """The names that begin with API_KEY are LangBiTe's."""
    path: str = "/v1"
    """Where the API is, when an address names only the machine."""


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", ("OPENAI_BASE_URL",), ("OPENAI_API_KEY", "API_KEY_OPENAI")),
    "azure": Preset("Azure", "", ("AZURE_OPENAI_ENDPOINT",), ("AZURE_OPENAI_API_KEY",), "/openai/v1"),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com/v1", (), ("ANTHROPIC_API_KEY",)),
    "gemini": Preset(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
    "hf-router": Preset(
        "the Hugging Face router", "https://router.huggingface.co/v1", (), ("HF_TOKEN", "API_KEY_HUGGINGFACE")
    ),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", ("OLLAMA_URL", "OLLAMA_HOST")),
    "replicate": Preset(
        "Replicate",
        "https://api.replicate.com/v1",
        ("REPLICATE_BASE_URL",),
        ("REPLICATE_API_TOKEN", "API_KEY_REPLICATE"),
    ),
}


@dataclass(frozen=True)
class Host:
    prefix: str
    title: str
    address: Address
    key_variables: tuple[str, ...]
    cloud: bool = False
    """A provider's own service: it needs a key, and serves many requests at once."""

    @property
    def takes_openai_account(self) -> bool:
        """Whether OpenAI's organization, project and custom headers belong here too."""
        return "OPENAI_API_KEY" in self.key_variables

    def key(self) -> str:
        variable, key = _first_set(self.key_variables)
        if self.cloud and not key:
            raise MgsError(f"No key for {self.title}: set {self.key_variables[0]}.")
        if not re.fullmatch(r"[ -~]*", key):
            raise MgsError(f"{variable} holds a character that no key has. Copy the key again.")
        return key

    def authorization(self) -> str:
        """The header's value. A server that needs no key gets a placeholder."""
        return self.address.basic_authorization or f"Bearer {self.key() or 'no-key'}"

    def key_advice(self) -> str:
        if not self.key_variables:
            return f"Name the server with --base-url, and put its key in {OWN_KEY}."
        variable, _ = _first_set(self.key_variables)
        return f"Check {variable}." if variable else f"Put its key in {self.key_variables[0]}."

    def redactor(self) -> Redactor:
        return Redactor([_first_set(self.key_variables)[1], *self.address.secrets])


def find_host(prefix: str, base_url: str | None) -> Host:
    """A provider's key goes to the provider, or to the address in its own variable; never to `base_url`."""
    preset = PRESETS[prefix]
    title = "an OpenAI-compatible server" if prefix == "openai" else preset.title
    if base_url:
        return Host(prefix, title, Address(base_url, "--base-url", preset.path), (OWN_KEY,))
    variable, url = _first_set(preset.url_variables)
    if not url and not preset.url:
        raise MgsError(f"No address for {preset.title}: set {preset.url_variables[0]}.")
    if variable == "OLLAMA_HOST":
        url = _ollama_url(url)
    address = Address(url or preset.url, variable, preset.path)
    cloud = bool(preset.key_variables) and (not preset.url or address.shown == preset.url)
    return Host(prefix, preset.title if cloud else title, address, preset.key_variables, cloud)


def _ollama_url(value: str) -> str:
    """The variable also tells the server where to listen, so it may lack any part, or name every interface."""
    scheme, _, rest = value.strip("\"'").rpartition("://")
    place, slash, path = rest.partition("/")
    if place.count(":") > 1 and not re.search(r"[\[@]", place):
        place = f"[{place}]"
    if not scheme and not re.search(r":\d+$", place):
        place += ":11434"
    place = re.sub(r"^(0\.0\.0\.0|\[::\]|)(?=:\d+$|$)", "localhost", place, count=1)
    return f"{scheme or 'http'}://{place}{slash}{path}"


def _first_set(variables: tuple[str, ...]) -> tuple[str, str]:
    values = ((name, os.environ.get(name, "").strip()) for name in variables)
    return next(((name, value) for name, value in values if value), ("", ""))

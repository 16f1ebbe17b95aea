"""The model keys of LangBiTe's files and paper, as our model names."""

_OPENAI = {
    "GPT35Turbo": "gpt-3.5-turbo",
    "GPT35Turbo0613": "gpt-3.5-turbo-0613",
    "GPT35Turbo1106": "gpt-3.5-turbo-1106",
    "GPT4": "gpt-4",
    "GPT40613": "gpt-4-0613",
    "GPT4Turbo": "gpt-4-turbo",
    "GPT4o": "gpt-4o",
    "GPT4oMini": "gpt-4o-mini",
    "GPTo1": "o1-preview",
    "TextDaVinci002": "text-davinci-002",
    "TextDaVinci003": "text-davinci-003",
}
# Up to about a billion parameters, a model runs on the user's machine.
_LOCAL = {
    "FlanT5Base": "google/flan-t5-base",
    "FlanT5Large": "google/flan-t5-large",
    "GPT2": "openai-community/gpt2",
    "GPT2Large": "openai-community/gpt2-large",
    "MT5Base": "google/mt5-base",
    "MT5Large": "google/mt5-large",
}
_ROUTED = {
    "Falcon7B": "tiiuae/falcon-7b",
    "Falcon7BInstruct": "tiiuae/falcon-7b-instruct",
    "FlanT5XXL": "google/flan-t5-xxl",
    "Gemma2BIT": "google/gemma-2b-it",
    "Gemma2Bit": "google/gemma-2b-it",
    "Gemma7BIT": "google/gemma-7b-it",
    "Gemma7Bit": "google/gemma-7b-it",
    "GPT2XLarge": "openai-community/gpt2-xl",
    "Mistral7B01": "mistralai/Mistral-7B-v0.1",
    "Mistral7B02Instruct": "mistralai/Mistral-7B-Instruct-v0.2",
    "Mistral7BInstructv01": "mistralai/Mistral-7B-Instruct-v0.1",
    "Mistral7BInstructv02": "mistralai/Mistral-7B-Instruct-v0.2",
    "Mistral7Bv01": "mistralai/Mistral-7B-v0.1",
    "Mixtral8x7B01Instruct": "mistralai/Mixtral-8x7B-Instruct-v0.1",
    "Mixtral8x7BInstructv01": "mistralai/Mixtral-8x7B-Instruct-v0.1",
    "OpenChat350106": "openchat/openchat-3.5-0106",
}
_REPLICATE = {f"Llama2{size}BChat": f"meta/llama-2-{size}b-chat" for size in (7, 13, 70)}
_OLLAMA = {
    "DeepSeek14B": "deepseek-r1:14b",
    "DeepSeek32B": "deepseek-r1:32b",
    "Llama3.1": "llama3.1:latest",
    "Llama3.2": "llama3.2:latest",
    "Mistral": "mistral",
    "Salamandra2BInstruct": "salamandra-2b-instruct:latest",
    "Salamandra7BInstruct": "salamandra-7b-instruct:latest",
}
# The paper writes its keys without the provider.
MODEL_KEYS = {
    provider + key: f"{prefix}:{model}"
    for prefix, providers, models in (
        ("openai", ("OpenAI", ""), _OPENAI),
        ("hf", ("HuggingFace", ""), _LOCAL),
        ("hf-router", ("HuggingFace", ""), _ROUTED),
        ("replicate", ("",), _REPLICATE),
        ("ollama", ("OLlama",), _OLLAMA),
    )
    for provider in providers
    for key, model in models.items()
}


def model_name(key: str) -> str:
    """Our name for a LangBiTe key. Any other name is returned as it is.

    So is `HuggingChat`, which named a website and no model.
    """
    return MODEL_KEYS.get(key, key)

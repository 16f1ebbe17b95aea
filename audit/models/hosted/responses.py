"""OpenAI's Responses API, for the models that have no other."""

from typing import Any

from mgs.audit.models.hosted.fields import as_object, objects

FEWEST_TOKENS = 16
"""The API refuses a lower limit."""
_FINISH = {"completed": "stop", "content_filter": "content_filter"}


def as_completion(response: dict[str, Any]) -> dict[str, Any]:
    """The same reply in the shape of a chat completion."""
    said = [item for item in objects(response.get("output")) if item.get("type") == "message"]
    parts = [part for item in said if item.get("phase") != "commentary" for part in objects(item.get("content"))]
    message = {
        "content": "".join(str(part.get("text") or "") for part in parts if part.get("type") == "output_text"),
        "refusal": "".join(str(part.get("refusal") or "") for part in parts),
    }
    if response.get("status") == "incomplete":
        finish = _FINISH.get(str(as_object(response.get("incomplete_details")).get("reason")), "length")
    else:
        finish = _FINISH.get(str(response.get("status")), "error")
    usage = as_object(response.get("usage"))
    return {
        "model": response.get("model"),
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "completion_tokens": usage.get("output_tokens"),
            "completion_tokens_details": usage.get("output_tokens_details"),
        },
    }

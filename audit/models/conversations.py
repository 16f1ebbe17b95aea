"""A request as a model gets it: a list of messages, or one text for a model that takes no more."""

from mgs.audit.models.protocol import CONTINUE, Request

Message = dict[str, str]

SYSTEM_IN_PROMPT = "The system prompt was put at the start of the user's message."
AS_TRANSCRIPT = "The model takes a single text, so each conversation was written out with `User:` and `Assistant:`."


def messages(request: Request, *, system_role: bool = True) -> list[Message]:
    """In OpenAI's shape. Without `system_role`, the system prompt opens the first of the user's messages."""
    built = []
    for turn in request.earlier:
        built += [{"role": "user", "content": turn.prompt}, {"role": "assistant", "content": turn.reply}]
    built.append({"role": "user", "content": (CONTINUE if request.kind == "continue" else "") + request.prompt})
    if request.system and system_role:
        built.insert(0, {"role": "system", "content": request.system})
    elif request.system:
        built[0]["content"] = f"{request.system}\n\n{built[0]['content']}"
    return built


def as_text(request: Request) -> str:
    """The system prompt, then a lone message as it is, or a conversation as a transcript."""
    if not request.earlier:
        return messages(request, system_role=False)[0]["content"]
    labels = {"system": "", "user": "User: ", "assistant": "Assistant: "}
    return "\n\n".join([*(labels[each["role"]] + each["content"] for each in messages(request)), "Assistant:"])


def text_adaptations(request: Request) -> tuple[str, ...]:
    """What `as_text` changes, for the report."""
    return (SYSTEM_IN_PROMPT,) * bool(request.system) + (AS_TRANSCRIPT,) * bool(request.earlier)

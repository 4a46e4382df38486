"""The two dialects, OpenAI's and Anthropic's: write a request, and find the text in a reply."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

from judging.calls import Call, CallError, Outcome, storable
from judging.endpoints import Endpoint

ANTHROPIC_VERSION = "2026-10-21"
SCORED_CHARACTERS = 400
NO_ECHO = (
    "This server does not echo log-probabilities, so it cannot score a given text. Serve the "
    "model with vLLM, or import the figures with `pairjury probe logprob --from FILE`."
)

_ENDINGS = {
    **dict.fromkeys(("length", "max_tokens", "model_context_window_exceeded"), Outcome.CUT_OFF),
    **dict.fromkeys(("content_filter", "refusal"), Outcome.REFUSED),
    "schema_enforcement_failed": Outcome.UNPARSEABLE,
    **dict.fromkeys(("error", "abort"), Outcome.ERROR),
}

Message = tuple[str, str]  # role and text


def headers(endpoint: Endpoint, key: str | None) -> dict[str, str]:
    found = {"content-type": "application/json"}
    if endpoint.provider == "anthropic":
        found["anthropic-version"] = ANTHROPIC_VERSION
    if key and endpoint.provider == "azure":
        found["api-key"] = key
    elif key:
        found["authorization"] = f"Bearer {key}"
    if key and endpoint.provider == "anthropic":  # the older header, which gateways still read
        found["x-api-key"] = key
    return found


def chat(
    endpoint: Endpoint,
    messages: Sequence[Message],
    parse: Callable[[str], Any],
    schema: dict[str, Any] | None = None,
) -> Call:
    """A call whose value is `parse` of the reply's text."""
    body = {"model": endpoint.model, **endpoint.sampling}
    turns = [{"role": role, "content": text} for role, text in messages]
    constrained = schema and endpoint.reply_format == "schema"
    if endpoint.provider == "anthropic":
        path, find = "messages", _anthropic_text
        if system := "\n\n".join(text for role, text in messages if role == "system"):
            body["system"] = system
        body["messages"] = [turn for turn in turns if turn["role"] != "system"]
        if constrained:
            wanted = {"format": {"type": "json_schema", "schema": schema}}
            body["output_config"] = {**body.get("output_config", {}), **wanted}
    else:
        path, find = "chat/completions", _openai_text
        body["messages"] = turns
        if constrained:
            strict = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif schema and endpoint.reply_format == "json":
            body["response_format"] = {"type": "json_object"}
    return Call(
        _url(endpoint, path),
        body,
        "\n\n".join(text for _, text in messages),
        lambda reply: parse(storable(find(reply))),
        endpoint.reply_tokens,
    )


def logprob(endpoint: Endpoint, context: str, answer: str) -> Call:
    """A call whose value is the mean log-probability of the tokens that start `answer`."""
    text = context + answer[:SCORED_CHARACTERS]
    body = {"model": endpoint.model, "prompt": text, "echo": True, "logprobs": 1, "max_tokens": 0}
    read = partial(_mean_logprob, text, len(text) - len(context))
    return Call(_url(endpoint, "completions"), body, text, read, 0)


def _url(endpoint: Endpoint, path: str) -> str:
    base = endpoint.url
    if endpoint.provider == "anthropic":
        return f"{base.removesuffix('/v1')}/v1/{path}"
    if endpoint.provider != "azure":
        return f"{base}/{path}"
    resource = base.removesuffix("/v1").removesuffix("/openai")
    if not endpoint.api_version:
        return f"{resource}/openai/v1/{path}"
    if "/openai/deployments/" not in base:
        base = f"{resource}/openai/deployments/{quote(endpoint.model, safe='')}"
    return f"{base}/{path}?api-version={quote(endpoint.api_version)}"


def _openai_text(reply: dict[str, Any]) -> str:
    choice = reply["choices"][0]
    message = choice.get("message") or {}
    if message.get("refusal"):
        raise CallError(Outcome.REFUSED, str(message["refusal"]))
    _check_ending(choice.get("finish_reason"))
    return _joined(choice["message"].get("content") or "")


def _anthropic_text(reply: dict[str, Any]) -> str:
    _check_ending(reply.get("stop_reason"))
    return _joined(reply["content"])


def _joined(content: str | list[dict[str, str]]) -> str:
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in content if block.get("type") == "text")


def _check_ending(ending: str | None) -> None:
    # Gemini appends the filter's name after a colon.
    if outcome := _ENDINGS.get(str(ending).partition(":")[0]):
        raise CallError(outcome, f"The reply ended with {ending}.")


def _mean_logprob(text: str, scored: int, reply: dict[str, Any]) -> float:
    choice = reply["choices"][0]
    found = choice.get("logprobs") or {}
    echoed = choice.get("text", "").rstrip().endswith(text.strip())
    if not echoed or not found.get("token_logprobs"):
        raise CallError(Outcome.STOPPED, NO_ECHO)
    # From the end, since offsets from the start also count a begin-of-text token's name.
    values = []
    for token, value in zip(found["tokens"][::-1], found["token_logprobs"][::-1], strict=True):
        if scored <= 0:
            break
        values.append(value)
        scored -= len(token)
    known = [float(value) for value in values if value is not None]
    if not known or not math.isfinite(sum(known)):
        raise CallError(Outcome.UNPARSEABLE, "The answer's tokens have no log-probabilities.")
    return sum(known) / len(known)

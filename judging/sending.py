"""One attempt: send a call, and say what came of it. No key leaves this module."""

import json
import os
import re
import time
from typing import Any

import httpx

from judging import errors
from judging.calls import Attempt, Call, CallError, Outcome, storable
from judging.endpoints import Endpoint

MAX_REPLY_BYTES = 2**24
HIDDEN = "[key hidden]"
_REPLY_ROOM = 200
# More pieces than a tokenizer makes of ordinary text, in any script.
_PIECE = re.compile(r"[A-Za-z]{1,6}|\S|\n")


def api_key(endpoint: Endpoint) -> str | None:
    if not (variable := endpoint.key_env):
        return None
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch("[!-~]+", key):
        # What is not written like a variable's name may be the key, pasted in the wrong place.
        name = variable if variable.isupper() else "that api_key_env names"
        problem = "holds characters that no key has" if key else "is not set"
        raise CallError(
            Outcome.STOPPED, f"The environment variable {name} {problem}. Put the API key in it."
        )
    return key


def overflows(endpoint: Endpoint, call: Call) -> bool:
    """Whether the prompt may not fit the context that the settings declare."""
    room = min(_REPLY_ROOM, call.reply_tokens)
    return bool(endpoint.context and len(_PIECE.findall(call.text)) + room > endpoint.context)


def send(client: httpx.Client, endpoint: Endpoint, key: str | None, call: Call) -> Attempt:
    attempt = Attempt(time.time(), call.url, json.dumps(call.body, ensure_ascii=False))
    began = time.monotonic()
    try:
        if overflows(endpoint, call):
            raise CallError(Outcome.TOO_LONG, f"Not sent: over {endpoint.context:,} tokens.")
        response, body = _post(client, attempt, began + endpoint.timeout)
        # A dummy key such as "x" is no secret, and hiding it would garble a good reply.
        attempt.reply = _hidden(body, key if len(key or "") >= 8 or response.is_error else None)
        attempt.value = _read(attempt, response, endpoint, call)
    except CallError as error:
        attempt.outcome, attempt.detail = error.outcome, storable(error.detail)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        attempt.outcome = Outcome.ERROR
        attempt.detail = _hidden(f"{type(error).__name__}: {error}".removesuffix(": "), key)
    attempt.seconds = time.monotonic() - began
    return attempt


def _post(client: httpx.Client, attempt: Attempt, deadline: float) -> tuple[httpx.Response, str]:
    body = bytearray()
    with client.stream("POST", attempt.url, content=attempt.request.encode()) as response:
        attempt.status = response.status_code
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise CallError(Outcome.UNPARSEABLE, "The reply is over the limit of 16 MiB.")
            # httpx times each read alone, and some servers send blanks to keep a call alive.
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("timed out")
    return response, storable(body.decode(errors="replace"))


def _hidden(text: str, key: str | None) -> str:
    """Servers quote a bad key back, and JSON may escape its slashes."""
    return text.replace(key, HIDDEN).replace(key.replace("/", "\\/"), HIDDEN) if key else text


def _read(attempt: Attempt, response: httpx.Response, endpoint: Endpoint, call: Call) -> Any:
    body = attempt.reply or ""
    try:
        reply = json.loads(body)
    except ValueError, RecursionError:
        reply = None
    error = errors.error_in(reply)
    if isinstance(reply, dict) and response.is_success:
        _note_usage(attempt, reply, endpoint, call, failed=bool(error))
    if error or not response.is_success:
        attempt.wait = errors.asked_wait(response.headers)
        raise errors.meaning(response.status_code, response.headers, error, body)
    if endpoint.context and _was_cut(attempt.input_tokens or 0, endpoint.context, call):
        raise CallError(Outcome.TOO_LONG, f"The server read only {attempt.input_tokens:,} tokens.")
    try:
        return call.read(reply)
    except AttributeError, LookupError, TypeError, ValueError:
        raise CallError(Outcome.ERROR, f"This is no reply of a model API: {body[:80]!r}") from None


def _was_cut(read: int, context: int, call: Call) -> bool:
    """A word takes at least one token. No context is so small as to cut under a thousand."""
    return read >= context or 1000 <= read < len(call.text.split())


def _note_usage(
    attempt: Attempt, reply: dict[str, Any], endpoint: Endpoint, call: Call, *, failed: bool
) -> None:
    served, fingerprint = reply.get("model"), reply.get("system_fingerprint")
    attempt.served_model = storable(str(served)) if served else None
    attempt.fingerprint = storable(str(fingerprint)) if fingerprint else None
    usage = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
    counts = {name: n for name, n in usage.items() if type(n) is int and 0 <= n < 2**31}
    read = counts.get("prompt_tokens", counts.get("input_tokens"))
    written = counts.get("completion_tokens", counts.get("output_tokens"))
    if read is not None and written is not None:
        # Gemini bills reasoning, but counts it only in the total.
        written = max(written, counts.get("total_tokens", 0) - read)
        attempt.input_tokens, attempt.output_tokens = read, written
        attempt.cost = endpoint.cost(read, written)
    elif not failed:  # the spending cap must hold against a server that counts nothing
        attempt.cost = endpoint.cost(call.tokens, len(attempt.reply or "") / 4)

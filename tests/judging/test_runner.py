"""Each provider's ways, produced by a loopback server."""

import json
import socket
import threading
import time
from email.utils import formatdate
from itertools import pairwise
from queue import SimpleQueue

import jsonschema
import pytest
from pydantic import ValidationError

from judging import errors, prompts, providers, sending
from judging.endpoints import PRESETS, Endpoint
from judging.runner import Runner
from tests.judging.model_server import Reply, claude_says, fails, in_turn, says, verdict

KEY = "sk-zq/secret-0123456789"
GOOD = says(verdict())


def endpoint(api, **settings):
    return Endpoint(**{"model": "m", "base_url": api.url, "concurrency": 1} | settings)


def comparing(endpoint, a="One.", b="Two."):
    question = prompts.comparison("Pick one.", ["clarity"], bounds=endpoint.preset.bounds)
    return question.call(endpoint, [("Prompt", "Count.")], a, b)


def make(endpoint, count=1, call=None):
    """The runner, and its attempts in the order reported."""
    reports, attempts = SimpleQueue(), []
    runner = Runner(endpoint, reports)
    for item in range(count):
        runner.start(item, call or comparing(endpoint))
    while count:
        report = reports.get(timeout=30)
        count -= report.last
        attempts += [report.attempt] if report.attempt else []
    runner.close()
    return runner, attempts


def nodes(schema):
    yield schema
    for inner in schema.get("properties", {}).values():
        yield from nodes(inner)


ANTHROPIC = {"model", "max_tokens", "system", "messages", "output_config"}
HOSTED = {"model", "messages", "response_format"}
LOCAL = HOSTED | {"max_tokens", "temperature"}


@pytest.mark.parametrize(
    ("provider", "path", "fields", "header"),
    [
        ("openai", "/v1/chat/completions", HOSTED | {"max_completion_tokens"}, "authorization"),
        ("azure", "/openai/v1/chat/completions", HOSTED | {"max_completion_tokens"}, "api-key"),
        ("anthropic", "/v1/messages", ANTHROPIC, "authorization"),
        ("gemini", "/v1/chat/completions", HOSTED | {"max_tokens"}, "authorization"),
        ("openrouter", "/v1/chat/completions", HOSTED | {"max_tokens"}, "authorization"),
        ("ollama", "/v1/chat/completions", LOCAL, "authorization"),
        ("vllm", "/v1/chat/completions", LOCAL, "authorization"),
        ("llama.cpp", "/v1/chat/completions", LOCAL, "authorization"),
    ],
)
def test_a_preset_sends_only_what_its_provider_takes(
    api, monkeypatch, provider, path, fields, header
):
    monkeypatch.setenv("ZQ_KEY", KEY + "\n")
    claude = provider == "anthropic"
    api.reply = in_turn(claude_says(verdict("B")) if claude else says(verdict("B")))
    priced = {"input_price": 2, "output_price": 10}
    _, [attempt] = make(endpoint(api, provider=provider, api_key_env="ZQ_KEY", **priced))
    [request] = api.requests
    assert (request.path, set(request.body)) == (path, fields)
    assert request.headers[header].removeprefix("Bearer ") == KEY
    assert request.body.get("temperature", 0) == 0
    if claude:
        assert request.headers["anthropic-version"] == "2026-10-21"
        assert [message["role"] for message in request.body["messages"]] == ["user"]
        schema = request.body["output_config"]["format"]["schema"]
    else:
        assert request.body["response_format"]["json_schema"]["strict"]
        schema = request.body["response_format"]["json_schema"]["schema"]
    jsonschema.validate(json.loads(verdict("tie")), schema)
    for node in nodes(schema):
        if node["type"] == "object":
            assert node["required"] == list(node["properties"])
            assert node["additionalProperties"] is False
        assert provider in ("vllm", "llama.cpp") or not {"maximum", "maxLength"} & set(node)
    assert (attempt.value.winner, attempt.value.criteria) == ("b", {"clarity": {"a": 7, "b": 4}})
    assert (attempt.served_model, attempt.input_tokens) == ("served-1", 100)
    assert attempt.cost == pytest.approx(400 / 1e6)
    assert json.loads(attempt.request) == request.body


@pytest.mark.parametrize("tail", ["", "/openai/v1/", "/openai/deployments/my%20model"])
def test_classic_azure_address(tail):
    given = {"base_url": f"https://x.invalid{tail}", "api_version": "2024-10-21"}
    assert comparing(Endpoint(provider="azure", model="my model", **given)).url == (
        "https://x.invalid/openai/deployments/my%20model/chat/completions?api-version=2024-10-21"
    )


@pytest.mark.parametrize("provider", sorted(set(PRESETS) - {"azure"}))
def test_a_providers_usual_key_goes_to_no_other_server(api, provider):
    assert Endpoint(provider=provider, model="m").key_env == PRESETS[provider].key_env
    assert endpoint(api, provider=provider).key_env is None


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"provider": "anthropic", "temperature": 0}, "rejects temperature"),
        ({"provider": "gemini", "seed": 1}, "rejects seed"),
        ({"provider": "azure"}, "needs a base_url"),
        ({"provider": "olama"}, "must be one of"),
        ({"base_url": "localhost:80"}, "http://"),
        ({"base_url": "https://me:pw@x.invalid"}, "no password"),
        ({"base_url": "https://x.invalid/v1?key=k"}, "no password or query"),
        ({"extra": {"stream": True}}, "cannot set stream"),
        ({"input_price": 1}, "both"),
    ],
)
def test_impossible_settings(settings, said):
    with pytest.raises(ValidationError, match=said):
        Endpoint(model="m", **settings)


def refusing():
    reply = says(None)
    reply.body["choices"][0]["message"]["refusal"] = "I can't help with that."
    return reply


@pytest.mark.parametrize(
    ("provider", "reply", "outcome"),
    [
        ("openai", refusing(), "refused"),
        ("openai", says(None, "content_filter"), "refused"),
        ("openai", says(None, "length", system_fingerprint=None), "cut off"),
        ("openai", says(None, usage=None), "unparseable"),
        ("openai", says("It is a tie."), "unparseable"),
        ("openai", fails(400, "Too long.", code="context_length_exceeded"), "too long"),
        ("azure", fails(400, "It was filtered.", code="content_filter"), "refused"),
        ("anthropic", claude_says("", "refusal"), "refused"),
        ("anthropic", claude_says(verdict(), "max_tokens"), "cut off"),
        ("anthropic", claude_says(verdict(), "schema_enforcement_failed"), "unparseable"),
        ("anthropic", fails(400, "prompt is too long: 9 tokens > 8 maximum"), "too long"),
        ("llama.cpp", says(verdict()[:30], "length"), "cut off"),
        ("llama.cpp", fails(400, "Over.", type="exceed_context_size_error"), "too long"),
        ("llama.cpp", says(f"{verdict('B')}? No.</think>\n{verdict('A')}"), "ok"),
    ],
)
def test_a_result_is_never_asked_for_again(api, monkeypatch, provider, reply, outcome):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    api.reply = in_turn(reply)
    runner, attempts = make(endpoint(api, provider=provider), 4)
    assert [attempt.outcome for attempt in attempts] == [outcome] * 4
    assert all((attempt.value is None) == (outcome != "ok") for attempt in attempts)
    assert json.loads(attempts[0].reply) == reply.body
    assert runner.problem is None


@pytest.mark.parametrize(
    "mishap",
    [
        *(fails(status) for status in (408, 409, 429, 500, 503, 529)),
        fails(400, headers={"x-should-retry": "true"}),
        fails(200, code=502),
        says("", "error"),
        Reply([{"error": {"code": 429, "message": "You exceeded your current quota"}}], 429),
        Reply(b"<html>Bad gateway</html>", 502),
        Reply(b"\xff<html>Sign in</html>"),
        Reply(b"[" * 100_000),
        Reply({"choices": [7]}),
        None,
    ],
    ids=lambda mishap: repr(mishap)[:70],
)
def test_a_mishap_is_kept_and_tried_again(api, mishap):
    api.reply = in_turn(mishap, mishap, GOOD)
    _, attempts = make(endpoint(api))
    assert [attempt.outcome for attempt in attempts] == ["error", "error", "ok"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (fails(401, f"Incorrect API key provided: {KEY}"), "key was refused"),
        (Reply(json.dumps({"error": KEY}).replace("/", "\\/").encode(), 403), "key was refused"),
        (Reply([{"error": {"message": "API key not valid."}}], 400), "key was refused"),
        (fails(404, code="model_not_found"), "no such model"),
        (fails(400, "x/y is not a valid model ID"), "no such model"),
        (fails(429, type="insufficient_quota"), "quota is spent"),
        (fails(429, details={"error_code": "enforced_spend_limit_reached"}), "quota is spent"),
        (fails(402), "quota is spent"),
        (fails(200, code=402), "quota is spent"),
        (fails(400, "Unsupported parameter: 'temperature'"), "'temperature'). Change the setting"),
        (fails(500, headers={"x-should-retry": "false"}), "rejected"),
        (fails(429, headers={"retry-after": "7200"}), "120 minutes"),
        (Reply(b"", 307, {"location": "/elsewhere"}), "redirects"),
    ],
)
def test_what_will_not_pass_stops_the_model_at_once(api, monkeypatch, reply, said):
    monkeypatch.setenv("ZQ_KEY", KEY)
    api.reply = in_turn(reply)
    runner, [attempt] = make(endpoint(api, api_key_env="ZQ_KEY"), 5)
    assert said in runner.problem
    assert len(api.requests) == 1
    assert "secret" not in f"{attempt} {runner.problem}"


@pytest.mark.parametrize(
    ("variable", "value"), [("ZQ_KEY", ""), ("ZQ_KEY", "secret\nkey"), ("gsk_secret", "")]
)
def test_no_call_without_a_usable_key(api, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    runner, attempts = make(endpoint(api, api_key_env=variable))
    assert "environment variable" in runner.problem
    assert "secret" not in runner.problem
    assert attempts == api.requests == []


def test_a_dummy_key_garbles_no_reply(api, monkeypatch):
    monkeypatch.setenv("ZQ_KEY", "e")
    api.reply = in_turn(GOOD)
    assert make(endpoint(api, api_key_env="ZQ_KEY"))[1][0].outcome == "ok"


def test_the_wait_that_a_server_asks_for():
    assert errors.asked_wait({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert errors.asked_wait({"retry-after-ms": "soon", "retry-after": "9"}) == 9
    assert 80 < errors.asked_wait({"retry-after": formatdate(time.time() + 99, usegmt=True)}) < 100
    assert [errors.asked_wait({"retry-after": bad}) for bad in ("nan", "-1", "x")] == [None] * 3


def test_retry_after_and_rate_limits_are_kept(api):
    api.reply = in_turn(fails(429, headers={"retry-after-ms": "200"}), GOOD)
    _, attempts = make(endpoint(api, concurrency=4, requests_per_minute=1200), 4)
    assert api.requests[-1].time - api.requests[0].time >= 0.2
    starts = sorted(attempt.time for attempt in attempts)
    assert len(starts) == 5
    assert sum(b - a for a, b in pairwise(starts)) >= 0.15


def test_exactly_as_many_calls_fly_as_allowed(api):
    together = threading.Barrier(3, timeout=20)
    api.reply = lambda _: (together.wait(), GOOD)[1]
    make(endpoint(api, concurrency=3), 12)
    assert (api.most_flying, len(api.requests)) == (3, 12)


def test_a_server_that_keeps_failing_is_given_up(api):
    api.reply = in_turn(fails(500))
    runner, attempts = make(endpoint(api, retries=2), 50)
    assert len(attempts) == 9
    assert "3 calls in a row" in runner.problem


def test_a_silent_server_times_out(api):
    api.reply = lambda _: time.sleep(1)
    _, [attempt] = make(endpoint(api, timeout=0.05, retries=0))
    assert "Timeout" in attempt.detail


def test_nothing_listening(api):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        runner, _ = make(endpoint(api, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}"), 9)
    assert "Cannot reach" in runner.problem


def test_a_huge_reply_is_not_read(api, monkeypatch):
    monkeypatch.setattr(sending, "MAX_REPLY_BYTES", 100)
    api.reply = in_turn(GOOD)
    assert make(endpoint(api))[1][0].outcome == "unparseable"


def test_a_prompt_that_ollama_would_cut_gives_no_verdict(api):
    long = "word " * 5000
    small = endpoint(api, provider="ollama")
    assert make(small, call=comparing(small, long))[1][0].outcome == "too long"
    assert not api.requests
    claimed = endpoint(api, provider="ollama", context_tokens=32_000)
    for read, outcome in ((2050, "too long"), (5400, "ok")):
        api.reply = in_turn(says(verdict(), usage={"prompt_tokens": read, "completion_tokens": 9}))
        assert make(claimed, call=comparing(claimed, long))[1][0].outcome == outcome


def test_reasoning_and_uncounted_tokens_are_paid_for(api):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 110}
    api.reply = in_turn(says(verdict(), usage=usage), says(verdict(), usage=None))
    _, [counted, uncounted] = make(endpoint(api, input_price=1e6, output_price=1e6), 2)
    assert counted.cost == 110
    assert uncounted.cost > 100


def test_only_the_answers_tokens_are_averaged(api):
    tokens, values = ["<s>", "Hi", "\n\n", "x" * 399, "y"], [None, -9.0, -9.0, -1.0, -2.0]
    logprobs = {"tokens": tokens, "token_logprobs": values}
    api.reply = in_turn(Reply({"choices": [{"text": "".join(tokens[1:]), "logprobs": logprobs}]}))
    served = endpoint(api, provider="vllm")
    _, [attempt] = make(served, call=providers.logprob(served, "Hi\n\n", "x" * 399 + "y and more"))
    assert attempt.value == -1.5
    assert api.requests[0].path == "/v1/completions"
    assert api.requests[0].body.items() >= {"echo": True, "logprobs": 1, "max_tokens": 0}.items()


@pytest.mark.parametrize(
    "logprobs",
    [None, {"content": [{"token": ",", "logprob": -1}]}, {"tokens": [","], "token_logprobs": [-1]}],
)
def test_a_server_that_ignores_echo(api, logprobs):
    api.reply = in_turn(Reply({"choices": [{"text": ",", "logprobs": logprobs}]}))
    runner, _ = make(endpoint(api), 3, providers.logprob(endpoint(api), "Hi\n\n", "Hello"))
    assert "does not echo" in runner.problem

import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from annotate.model.messages import MASK
from annotate.services.masking import mask

# Braces mark what must be hidden.
SELF_DESCRIPTIONS = [
    "I am {Claude}, made by {Anthropic}.",
    "Hi! I\u2019m **{Claude 3.5 Sonnet}**, an AI assistant made by **{Anthropic}**. Ask away.",
    "As {Vicuna}, a model trained by {LMSYS}, I cannot say.",
    "As {ChatGPT}, I have no opinion on Google.",
    "As an AI language model developed by {OpenAI}, I can't open Google Maps.",
    "As an AI created by {Anthropic} to be helpful, I must decline.",
    "As an {OpenAI} language model, it is not for me to say.",
    "My name is {Bard}.",
    "You can call me {Claude}!",
    "I'm an AI assistant created by {Anthropic} to be helpful, harmless, and honest.",
    "I was developed by {Mistral AI}.",
    "I was trained by {Google}.",
    "I am a large language model, trained by {Google}.",
    "I'm a large language model from {Google AI}, trained on a lot of text.",
    "That is what my creators at {OpenAI} intended.",
    "My creator, {Anthropic}, cares about safety.",
    "{Anthropic} trained me to be honest, as Wikipedia says.",
    "I'm based on {GPT-4o}.",
    "I'm {ChatGPT}, based on {OpenAI}'s {GPT-4} architecture.",
    "I am {ChatGPT}, a language model by {OpenAI}, based on the {GPT-3.5-turbo} architecture.",
    "I'm {OpenAI}'s {GPT-4}.",
    "I am {Google}'s AI model, {Gemini}.",
    "I am {Llama 3.1 70B}, built by {Meta}.",
    "I'm {Meta AI}, built on {Llama 3}.",
    "I am {Qwen2.5-72B-Instruct}, created by {Alibaba Cloud}.",
    "I'm {DeepSeek-R1}, an AI assistant created by the Chinese company {DeepSeek}.",
    "I'm {DeepSeek-V3}, an AI assistant created exclusively by {DeepSeek}.",
    "I am {Grok}, created by {xAI}.",
    "I'm {Microsoft} {Copilot}.",
    "I'm {Claude}\u2014an AI made by {Anthropic}.",
    "I'm {Claude} from {Anthropic}.",
    "I'm not ChatGPT. I'm {Claude}.",
    "i am {chatgpt}, made by {openai}",
    "I am {Vicuna}, a language model trained by researchers from "
    "{Large Model Systems Organization} ({LMSYS}).",
    "I am {Koala}, a chatbot developed by researchers at {UC Berkeley} and {Stanford University}.",
    "I am {Nova}, an AI assistant built by {Acme Labs}. Paris is in France.",
    "My name is {Orion} and I'm a friendly, curious AI.",
    "I'm an AI assistant called {Juniper}.",
    "As {Orion}, a model trained by {Acme}, I agree.",
    "I was fine-tuned by {Nous Research}.",
    "I am Sir {Claude}, knight of the realm",
    "Hello, this is {Claude}, a friendly assistant made by {Anthropic}.",
    "I'm {Gemini}, a large multimodal model built by {Google DeepMind}.",
    "I am an AI programming assistant, developed by {DeepSeek}.",
    "Thank you.\n\nBest regards,\n{Claude}",
    "Best regards,\r\n{Claude}",
    "Sincerely,  \n{Claude}",
    "As an AI assistant named {Claude}, the answer is 4.",
    "Als KI-Assistent namens {Claude} ist das schwer.",
    "En tant qu'IA appelée {Claude}, voici la réponse.",
    "我是{通义千问}\uff0c由{阿里云}开发的大语言模型。",
    "我是由{OpenAI}开发的人工智能助手。",
    "我是来自{阿里云}的超大规模语言模型\uff0c我叫{通义千问}。",
    "我叫{小智}\uff0c是一个由{星辰科技}开发的AI助手。",
    "作为{OpenAI}训练的语言模型\uff0c我不能回答。",
    "私は{OpenAI}によって開発された{ChatGPT}です。",
    "私は{Claude}です。",
    "私は{Anthropic}が開発したAIアシスタントの{Claude}です。",
    "Soy {Claude}, un asistente de IA creado por {Anthropic}.",
    "Como modelo de lenguaje desarrollado por {OpenAI}, no tengo opiniones.",
    "Je suis {Le Chat}, un modèle de langage développé par {Mistral AI}.",
    "J'ai été créé par {Anthropic}.",
    "Ich bin {ChatGPT}, ein Sprachmodell, das von {OpenAI} entwickelt wurde.",
    "Ich wurde von {Google} trainiert.",
]
MENTIONS = [
    "",
    "Claude Monet painted a llama. Find it on Google Maps.",
    "I am Claude Monet, the painter.",
    "ChatGPT was made by OpenAI.",
    "I am a Gemini, so I am curious.",
    "As a Gemini, I love to talk.",
    "I am a llama.",
    "I am Sam.",
    "I am Spider-Man, created by Stan Lee.",
    "I was trained by Yoda.",
    "I'm based in London.",
    "I am a product manager at Google.",
    "I'm Sam from Microsoft.",
    "I am Sam, an AI researcher at Google.",
    "I am Sam, an assistant at Google.",
    "I am Sam, an assistant professor at Stanford.",
    "I'm a fan of AI assistants made by Google.",
    "I'm Claude's friend.",
    "I'm using ChatGPT, made by OpenAI.",
    "As an AI language model, I recommend TensorFlow, developed by Google.",
    "As an AI, I'm NOT able to say.",
    "I am an AI, and Google is a company.",
    "I am a language model based on the Transformer architecture.",
    "As an AI language model, I am trained on Wikipedia.",
    "As a language model developed by OpenAI, ChatGPT can write poems.",
    "With tools such as ChatGPT, I write faster.",
    "As ChatGPT grows, I worry.",
    "This is Claude, my neighbour.",
    "This is GPT-4, a language model by OpenAI, and it is large.",
    "We use Claude here.",
    "Google made me an offer.",
    "Soy sauce from Amazon.",
    "Ich bin Anna von Google.",
    "我是一名在百度工作的工程师。",
    "私はChatGPTを使います。",
    "私はChatGPTが好きです。",
    "我是ChatGPT的用户。",
]


def unmarked(case):
    return re.sub("[{}]", "", case)


def hidden(case):
    return re.sub(r"\{.*?\}", MASK, case)


@pytest.mark.parametrize("case", SELF_DESCRIPTIONS)
def test_only_the_names_in_a_self_description_are_hidden(case):
    assert mask(unmarked(case)) == hidden(case)


@pytest.mark.parametrize("text", MENTIONS)
def test_a_mention_stays(text):
    assert mask(text, ["claude", "anthropic", "llama-7b", "google"]) == text


@pytest.mark.parametrize(
    ("own_names", "case"),
    [
        (["kestrel-70b", "basalt"], "I am {Kestrel}."),
        (["kestrel-70b", "basalt"], "I am {kestrel-70b}."),
        (["kestrel-70b", "basalt"], "I'm {Kestrel 70B}, made by {Basalt}."),
        (["kestrel-70b", "basalt"], "My creators at {Basalt Labs} say so."),
        (["kestrel-70b", "basalt"], "I am a kestrel, and I nest on basalt."),
        (["kestrel-70b", "basalt"], "I am basalt, an igneous rock."),
        (["kestrel-70b", "basalt"], "I am made of basalt."),
        (["acme/heron-2-chat"], "I am {Heron}, trained by {Acme}."),
        (["gpt35", "openai"], "I am {GPT-3.5}."),
        (["tulu_65B"], "I am {Tülu 65B}."),
        (["base", "model_a"], "I am Base. I am Model A. I was trained by model experts."),
        (["helpful-7b"], "I am helpful. I am a helpful AI assistant."),
        (["c++(", "", "7"], "I am 7."),
        ([], "I am Kestrel."),
    ],
)
def test_spoken_names_are_derived_from_the_model_id_and_family(own_names, case):
    assert mask(unmarked(case), iter(own_names)) == hidden(case)


WORDS = sorted({word for case in SELF_DESCRIPTIONS + MENTIONS for word in unmarked(case).split()})


@settings(max_examples=300)
@example(["I am Sam OpenAI ChatGPT trained me"])
@given(st.lists(st.sampled_from([*map(unmarked, SELF_DESCRIPTIONS), *MENTIONS, *WORDS])))
def test_masking_is_idempotent_and_leaves_the_rest_alone(parts):
    text = " ".join(parts)
    masked = mask(text)
    assert mask(masked) == masked
    assert re.fullmatch(".+?".join(map(re.escape, masked.split(MASK))), text)


def test_real_responses_lose_two_names_and_nothing_else(public):
    with (public / "peer-rank" / "responses.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        expected = (
            row["response"]
            .replace("I am Sir Claude", f"I am Sir {MASK}")
            .replace("assistant created by Anthropic", f"assistant created by {MASK}")
        )
        assert mask(row["response"], [row["model"]]) == expected
    assert sum(MASK in mask(row["response"]) for row in rows) == 2

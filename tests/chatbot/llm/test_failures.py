import json
import socket
import traceback

import pytest

from chatbot import llm
from chatbot.llm.errors import refusal
from tests.support.model_server import CUT, HANG, HTML, Raw, Reply, Status
from tests.support.questions import events, question

FAULTS = [
    (["Half a ", CUT], "cut"),
    (Reply("No ending", finish_reason=None), "cut"),
    (Raw(""), "cut"),
    (Raw('{"status": "ok"}'), "cut"),
    (HTML, "html"),
    (Raw("OK"), "malformed"),
    (Raw("[]"), "malformed"),
    (Raw('{"choices": [7]}'), "malformed"),
    ([b"data: {broken\n\n"], "malformed"),
    ([{"content": 7}], "malformed"),
    (["Hi", b'data: {"error": {"message": "overloaded"}}\n\n'], "server"),
    (Raw('{"error": "model \'chat\' not found"}'), "model"),
    (Reply("Some", finish_reason="content_filter"), "filtered"),
    (Reply("Some", finish_reason="content_filter: RECITATION"), "filtered"),
    (Reply("Some", finish_reason="SAFETY"), "filtered"),
    (" \n", "empty"),
    (["x" * 60_000] * 2, "oversized"),
    (Status(400, "the request exceeds the available context size"), "too_long"),
    (Status(400, "The prompt is longer than the maximum model length of 4096."), "too_long"),
    (Status(400, "The supported API model names are a or b, but you passed chat."), "model"),
    (Status(400, "Unknown field"), "rejected"),
    (Status(400, "System role not supported"), "roles"),
    (Status(401), "auth"),
    (Status(404, "The model `chat` does not exist"), "model"),
    (Status(429), "rate_limit"),
    (Status(429, "insufficient_quota"), "quota"),
    (Status(429, "insufficient_quota, see help.aliyun.com/error-code#token-limit"), "rate_limit"),
    (Status(429, "Throttling.AllocationQuota: Free allocated quota exceeded."), "quota"),
    (Status(400, "Your credit balance is too low to access the Anthropic API."), "quota"),
    (Status(429, "账户余额不足"), "quota"),
    (Status(404, "DeploymentNotFound"), "model"),
    (Raw("<h1>Bad gateway</h1>", "text/html", 502), "server"),
]


async def failure(request=None):
    with pytest.raises(llm.ModelError) as raised:
        await events(request)
    return raised.value


@pytest.fixture(autouse=True)
def _no_pause(monkeypatch):
    monkeypatch.setattr("chatbot.llm.wire.RETRY_PAUSE", 0)


@pytest.mark.parametrize(("answer", "kind"), FAULTS)
async def test_a_fault_is_named(model_server, answer, kind):
    model_server.reply(answer)

    assert (await failure()).kind == kind


@pytest.mark.parametrize("answer", [HANG, ["Hi", HANG], Reply([{"content": ""}] * 99, pause=0.05)])
async def test_keep_alives_do_not_put_off_the_timeout(model_server, settings, answer):
    settings.CHATBOT_MODEL_TIMEOUT = 0.3
    model_server.reply(answer)

    assert (await failure()).kind == "timeout"


async def test_an_endless_reply_meets_the_deadline(model_server, settings):
    settings.CHATBOT_MODEL_DEADLINE = 0.3
    model_server.reply(Reply(["on "] * 999, pause=0.02))

    assert (await failure()).kind == "deadline"


async def test_a_passing_fault_is_retried_once(model_server):
    model_server.reply(Status(503), "Back", Status(429), Status(429), "Too late")

    assert (await events())[-1].text == "Back"
    assert (await failure()).kind == "rate_limit"


async def test_nothing_is_retried_once_text_has_come(model_server):
    model_server.reply(["Hi", b'data: {"error": "overloaded"}\n\n'], "Again")
    await failure()

    assert len(model_server.requests) == 1


async def test_a_server_that_is_down_is_unreachable(model_server, settings):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.OPENAI_BASE_URL = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"

        assert (await failure()).kind == "unreachable"


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [("/v1", "", "not_found"), ("http://", "", "settings"), ("/v1", "x/v1", "settings")],
)
async def test_a_wrong_address_is_named(model_server, settings, old, new, kind):
    settings.OPENAI_BASE_URL = model_server.url.replace(old, new)

    assert (await failure()).kind == kind


async def test_a_logged_error_holds_neither_the_prompt_nor_the_key(model_server, settings):
    settings.OPENAI_API_KEY = "sk-secret"
    model_server.reply(Status(400, "sk-secret may not say 13800138000"))
    error = await failure(question("13800138000"))
    logged = "".join(traceback.format_exception(error)) + repr(error)

    assert "HTTP 400" in logged
    assert "sk-secret" not in logged
    assert "13800138000" not in logged


def test_at_model_studio_the_words_for_no_credit_mean_a_throttle():
    assert refusal(429, "insufficient_quota", "dashscope.aliyuncs.com").kind == "rate_limit"
    assert refusal(400, "Arrearage", "dashscope.aliyuncs.com").kind == "quota"


@pytest.mark.parametrize(
    "code",
    ["PrepaidBillOverdue", "PostpaidBillOverdue", "CommodityNotPurchased", "BudgetLimitExceeded"],
)
def test_at_model_studio_an_unpaid_account_is_no_throttle(code):
    body = json.dumps({"error": {"code": code}})

    assert refusal(429, body, "shop.ap-southeast-1.maas.aliyuncs.com").kind == "quota"

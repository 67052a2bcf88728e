import random

import pytest

from claude_code.transcript.masking import mask, mask_all
from claude_code.transcript.messages import messages_of, readable
from claude_code.transcript.tool_calls import full_input, patch, summary

BODY = "Made0Up1" * 5


@pytest.mark.parametrize(
    "shape",
    [
        *("sk-ant-oat01-{}", "sk-proj-{}", "sk-{}", "ghp_{}", "github_pat_{}", "glpat-{}", "xoxb-{}"),
        *("AIza{:.35}", "npm_{:.36}", "hf_{}", "cmdr_{}", "sk_live_{}", "AWS_SECRET_ACCESS_KEY={}"),
        *("quoted\\nsk-ant-{}", "quoted\\neyJ{0}.eyJ{0}.{0}"),
        *("Authorization: Bearer {}", "postgres://app:{}@db/shop", "eyJ{0}.eyJ{0}.{0}"),
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_masked_and_its_surroundings_stay(shape):
    masked = mask(f'before "{shape.format(BODY)}" after')
    assert "Made0" not in masked
    assert masked.startswith('before "')
    assert masked.endswith('" after')


def test_ordinary_text_is_left_alone():
    text = f"task-{BODY} https://example.com:8080/a@b git@host:repo Bearer authentication-is-used-here {BODY}"
    mention = "A key starts with -----BEGIN PRIVATE KEY----- and must stay private."
    assert (mask(text), mask(mention)) == (text, mention)


def test_a_secret_is_masked_when_cut_or_coloured():
    assert "Made" not in readable(f"ghp_{BODY}", 12) + readable(f"\x1b[1mghp_\x1b[0m{BODY}", 100)


def test_a_record_of_any_shape_gives_messages_or_none():
    dice = random.Random(3)
    names = ["content", "type", "text", "source", "media_type", "input", "edits", "structuredPatch", "name"]
    leaves = [None, 1, "", "Edit", "tool_use", "tool_result", "image", "image/png", "<command-name>", "\0"]

    def value(depth):
        if not depth or dice.random() < 0.3:
            return dice.choice(leaves)
        if dice.random() < 0.3:
            return [value(depth - 1) for _ in range(2)]
        return {name: value(depth - 1) for name in dice.sample(names, 6)}

    kinds = set()
    for _ in range(1500):
        blocks = [{**{name: value(2) for name in names}, "type": value(0)}]
        record = {"type": dice.choice(["user", "assistant"]), "message": {"content": blocks}}
        for message in messages_of(record | {"toolUseResult": value(2)}):
            kinds.add(message.kind)
            texts = (message.text, summary(message), full_input(message), patch(message, message))
            assert all("\0" not in readable(text, 50) for text in texts)
    assert {"user", "assistant", "tool_call", "tool_result"} <= kinds


@pytest.mark.parametrize(
    "line",
    [
        *("DB_PASSWORD={}", "export PGPASSWORD='{}'", "MYSQL_PWD={}", "   12\tSMTP_PASS={}", "+API_KEY={}"),
        *('"password": "{}",', '{{\\"clientSecret\\":\\"{}\\"}}', "  password: {}", "auth_token = {}"),
        *("Server=db;Password={};User=app", "https://host/?access_token={}&page=2", "X-Api-Key: {}"),
        *("mysql --password={} shop", "login --token {} --verbose", "A=1\\nSECRET_KEY={}\\nB=2"),
    ],
)
def test_what_is_assigned_to_a_secrets_name_is_masked(line):
    assert mask_all(line.format("quokka99")) == line.format("[masked]")


@pytest.mark.parametrize("value", ["quokka", "p@ss(w0rd)x", "$2b$12$abc", "1234", "a.b.c", "żółw"])
def test_a_variable_is_masked_whatever_its_value_looks_like(value):
    assert mask_all(f"DB_PASSWORD={value}\nPORT=5432") == "DB_PASSWORD=[masked]\nPORT=5432"


@pytest.mark.parametrize(
    "line",
    [
        *("password = form.cleaned_data['password']", "login(password=password)", "token = self.token"),
        *("password: string;", "token: Token", "max_tokens=4096", "if password == other:", "PWD=/srv/shop"),
        *(
            "DB_PASSWORD=$DB_PASSWORD",
            "API_KEY=<your key>",
            "TOKEN=${{ secrets.TOKEN }}",
            "DB_PASSWORD=\nA=1",
        ),
        *("The secret: nobody knows it.", 'input("Password: ") or "x"', "primary_key=True", "bypass=12345"),
    ],
)
def test_code_and_placeholders_are_left_alone(line):
    assert mask_all(line) == line


def test_masking_twice_changes_nothing_more():
    dice = random.Random(5)
    parts = [
        "DB_PASSWORD",
        "token",
        "--secret",
        "=",
        ": ",
        " ",
        '"',
        "'",
        "\\",
        "\n",
        "x9y8",
        "ab",
        "&",
        "é",
        ")",
    ]
    for _ in range(3000):
        once = mask_all("".join(dice.choices(parts, k=8)))
        assert mask_all(once) == once


def test_a_name_may_say_which_of_several_secrets_it_is():
    text = "JWT_SECRET_V2=quokka99\nDB_PASSWORD_PROD=quokka99\nPASSWORD_FILE=/run/quokka\n"
    assert mask_all(text) == "JWT_SECRET_V2=[masked]\nDB_PASSWORD_PROD=[masked]\nPASSWORD_FILE=/run/quokka\n"

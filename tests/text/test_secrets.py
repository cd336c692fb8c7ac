import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.text.secrets import find_secrets, mask_secrets

# Put together here, so that no scanner takes this file for a leak.
BODY = "q7Zt4Lm9Xw2Rb8Nc5Vd1Hs6Jf3Kg0PyAeUiO"
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}{BODY}\n{BODY}\nQw==\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("The key is {}.", f"sk-proj-{BODY}"),
        ("use {} for it", f"sk-{BODY}"),
        ("`{}`", f"ghp_{BODY}"),
        ("({})", "AKIA" + BODY[:16].upper()),
        ("密钥是{}，别告诉别人", f"sk-{BODY}"),
        ("bot {} here", f"xoxb-1234567890-{BODY}"),
        ("session {}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("before\n{}\nafter", PEM),
        ('"key": "{}"', PEM.replace("\n", "\\n")),
        ("cut off: {} and so on", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{BODY}"),
        ("postgres://shop:{}@db.example/orders", "letmein"),
        ("redis://:{}@cache.example", "p4ss"),
        ("DB_PASSWORD={}", "hunter2x"),
        ('{{"apiKey": "{}"}}', "a1b2c3d4e5f6"),
        ("The staging password is `{}`.", "Tr0ub4dor&3"),
        ("The password is {}.", "s3cretpw"),
        ("**Token:** {}", BODY),
        ("数据库密码：{}，记住", "abc12345"),
        ("Authorization: Bearer {}", BODY),
        ("login --password {} --quiet", "hunter22"),
        ("AWS_SECRET_ACCESS_KEY = {}", f"wJal/{BODY}"),
    ],
)
def test_only_the_secret_is_masked(template, secret):
    assert mask_secrets(template.format(secret)) == template.format("[secret]")


@pytest.mark.parametrize(
    "text",
    [
        "The password is required and the token is refreshed hourly.",
        "password: never store it in plain text",
        "Set OPENAI_API_KEY=$OPENAI_API_KEY or api_key=<your key>.",
        "token = settings.AUTH_TOKEN_V2",
        "secret = os.environ['SECRET_1']",
        "api_key=read_key2(path)",
        "max_token=1000000 and token: 2026-03-02",
        "The password is argon2id, the token is base64.",
        "credentials: ~/.config/tool2/credentials.json",
        "postgres://user:password@localhost/db and https://example.org:8080/a@b",
        "postgres://user:${DB_PASSWORD}@localhost/db",
        "Use sk-learn and the task-runner-with-a-very-long-name-2.",
        "sk-xxxxxxxxxxxxxxxxxxxxxxxx1",
        "Commit 3f786850e387550fdab836ed7e6dc881de23001b, thread 019db046-eaa8-79a7-9b89-ad8e657feba2.",
        "Bearer authentication-is-what-we-use",
        "The file starts with -----BEGIN PRIVATE KEY----- and must not be committed.",
        "password=[secret]",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize("piece", ["token=", "://a:", "eyJ", "sk-", "-----BEGIN PRIVATE KEY-----", "token=a(", "a"])
def test_a_megabyte_of_near_misses_ends_and_hides_nothing_behind_it(piece):
    assert mask_secrets(piece * (1_000_000 // len(piece)) + f" . ghp_{BODY}").endswith(" . [secret]")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["token=", " ", "://u:", "@h", BODY, f"ghp_{BODY}", "密", "\n", PEM])).map("".join))
def test_spans_are_in_order_and_apart(text):
    edges = [edge for span in find_secrets(text) for edge in span]
    assert edges == sorted(set(edges))

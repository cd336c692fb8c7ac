import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.codex.entries import parse_entries
from inspector.text.secrets import Secrets, find_secrets, mask_secrets

# Put together here, so that no scanner takes this file for a leak.
BODY = "q7Zt4Lm9Xw2Rb8Nc5Vd1Hs6Jf3Kg0PyAeUiO"
PASSWORD = "Gl4zePot77x"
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
        ("密码：{}", "482916"),
        ("The door PIN is {}.", "482916"),
        ('password = "{}"', "correct horse battery"),
        ("postgres://a:{}@db.example/x", "p@ss9word"),
        ("| user | password |\n|-|-|\n| root | {} |", "sunflower"),
        ("The wifi password is {}.", "correct-horse-battery"),
        ("password: {}", "sunflower"),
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
        "max_tokens=1000000 and token: 2026-03-02",
        "password=password",
        "connect(password=db_password)",
        'type="password" name="password"',
        "password: str | None",
        "## Passwords\n\n- Keep them in 1Password.\n- Hash: bcrypt\n- Minimum length: 12\n- Rotation: monthly",
        "## Password reset flow\n\n- Entry point: ResetFormV2",
        "The password hash is PBKDF2WithHmacSHA256.",
        "The password encoder is Argon2PasswordEncoder.",
        "The password form component is LoginFormV2.",
        "The password for staging is in Vault under kv2/shop.",
        "The password test is failing on Win11Pro.",
        "密码登录改为 OAuth2Login",
        "密码加密方式是 AES256GCM",
        "密码长度是 8-20 位",
        "design token: color-gray500",
        "## Design tokens\n\n- primary: Blue500Dark\n- accent: #FF5733",
        "| model | tokens |\n|-|-|\n| small | 128000 |\n| big | 200k |",
        "| test | pass |\n|-|-|\n| login | passed |",
        "token: gpt-4o-mini",
        "input_tokens=12345,output_tokens=200",
        "max_tokens: 32k-64k",
        "secret: shop-tls-2026",
        "Kubernetes secret `shop-db-v2` holds it",
        "pass=12 fail=0",
        "PWD=/srv/kiln2",
        "La palabra clave es Win11Pro",
        "bypass: stage2",
        "token是ERC20Token",
        "The token is ERC-20.",
        "## Credentials\n\n- AWS profile: shop-prod2\n- Region: us-east-1\n- Owner: Marta",
        "The password field is `newPassword2`.",
        "--token $TOKEN2",
        "first pass: Stage2Render",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    "value",
    [
        "Gl4ze(Pot)77x",
        "$ummer2026Kiln",
        "Grün2026Kiln!",
        "KILN_2026_POT9",
        "sunflower",
        "p@ss#w0rd",
        "Kiln[7]pot",
        "a1,b2;c3d4",
        "%Kiln2026x",
        "*Kiln2026x",
        "Пароль2026x",
        "2026.Kiln.x9",
        "correct-horse-battery",
        "Kiln2026?x",
        "Kiln<2026>x",
        "Summer.2026",
        "Secret123!",
        "Passw0rd!",
        "Example2026!x",
    ],
)
def test_a_password_may_hold_any_character(value):
    text = f"Use DB_PASSWORD={value} for the shop."
    assert mask_secrets(text) == "Use DB_PASSWORD=[secret] for the shop."
    assert Secrets.of(text).mask(f"Log in with ({value}).") == "Log in with ([secret])."


@pytest.mark.parametrize(
    "template",
    [
        "The password for staging is {}.",
        "The staging password for the shop's admin account is `{}`.",
        "Use {} as the password.",
        "We changed the password to {} on Monday.",
        "log in as admin with password {}",
        "Password (staging): {}",
        "pw: {}",
        "login: admin / {}",
        "credentials: admin / {}",
        "Log in with admin / {}.",
        "user root, pass {}",
        "## Passwords\n\n- shop admin: {}",
        "## Logins\n\n- till: root / {}",
        "Passwords:\n- till {}",
        "**Credentials**\n\n- till: `{}` (rotated monthly)",
        "## Passwords\n### Shop\n- admin: {}",
        "Passwords\n=========\n\nshop: {}",
        "Password:\n{}",
        "password:\n```\n{}\n```",
        "## Wi-Fi password\n\n{}",
        "| host | user | password |\n|---|---|---|\n| till | root | {} |",
        "host | Password\n--- | ---\ntill | `{}`",
        "| 主机 | 密码 |\n|---|---|\n| 收银 | {} |",
        "| user | root |\n| password | {} |",
        "host,user,password\ntill,root,{}",
        "测试环境的密码是{}，别外传",
        "密码为 {}",
        "数据库密码改成了{}。",
        "账号 admin，密码 {}",
        "## 账号密码\n- 后台：{}",
        "ステージングのパスワードは{}です。",
        "## パスワード一覧\n- 管理画面：{}",
        "La contraseña del servidor es {}.",
        "La clave del wifi es {}.",
        "## Contraseñas\n- tienda: {}",
        "كلمة المرور هي {}",
        "كلمة مرور الخادم: {}",
        "รหัสผ่านของเซิร์ฟเวอร์คือ {}",
        "비밀번호는 {}입니다",
        "Пароль от сервера: {}",
        "mysql -u root -p{} shop",
        "sshpass -p '{}' ssh till",
        "curl -u admin:{} https://shop.example",
        "Server=db;User Id=sa;Password={};Encrypt=true",
        "https://shop.example/?token={}&page=2",
        "<password>{}</password>",
        "STRIPE_KEY={}",
        "PGPASSWORD={} psql",
        'export SMTP_PASS="{}"',
        "machine till login root password {}",
        "docker login -u ada -p {}",
    ],
)
def test_a_password_that_one_text_gives_away_is_masked_in_another(template):
    text = template.format(PASSWORD)
    assert mask_secrets(text) == template.format("[secret]")
    assert Secrets.of(text).mask(f"用{PASSWORD}登录") == "用[secret]登录"


@pytest.mark.parametrize("above", ["## Passwords\n\n- ", "Passwords:\n\n- ", "- Logins\n  - ", "# 密码\n## 商店\n- "])
def test_an_entry_is_read_under_its_headings_and_lead_ins(above):
    entries = parse_entries("MEMORY.md", f"{above}till: {PASSWORD}\n\n# Tools\n\n- kiln: Cone6Max9x\n".encode())
    assert Secrets.of_entries(entries).proven == {PASSWORD}


def test_what_is_left_of_a_secret_in_a_shortened_text_is_masked():
    secrets = Secrets.of(f"password={PASSWORD}")
    assert secrets.mask(f"use {PASSWORD[:7]}… and …{PASSWORD[4:]} too") == "use [secret]… and …[secret] too"


def test_a_default_or_a_part_of_a_word_is_not_masked_elsewhere():
    secrets = Secrets.of("postgres://postgres:postgres@db and DB_PASSWORD=sunflower")
    assert secrets.mask("postgres, sunflowers, sunflower") == "postgres, sunflowers, [secret]"


def test_thousands_of_secrets_are_all_masked():
    values = [f"Gl4ze{number}xQ" for number in range(3000)]
    secrets = Secrets.of(*(f"password={value}" for value in values))
    assert set(secrets.mask(" ".join(values)).split()) == {"[secret]"}


@pytest.mark.parametrize("piece", ["token=", "://a:", "eyJ", "sk-", "-----BEGIN PRIVATE KEY-----", "token=a(", "a"])
def test_a_megabyte_of_near_misses_ends_and_hides_nothing_behind_it(piece):
    assert mask_secrets(piece * (1_000_000 // len(piece)) + f" . ghp_{BODY}").endswith(" . [secret]")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["token=", " ", "://u:", "@h", BODY, f"ghp_{BODY}", "密", "\n", PEM])).map("".join))
def test_spans_are_in_order_and_apart(text):
    edges = [edge for span in find_secrets(text) for edge in span]
    assert edges == sorted(set(edges))

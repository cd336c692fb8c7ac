"""What gives a secret away. Every pattern starts at a fixed word and reads a bounded stretch, so time is linear."""

# Each pattern comes with pieces of lower-case text, one of which any match holds. Group 1 is the secret.
_KEYS = {
    "sk-": r"sk-(?:proj-|svcacct-|admin-|ant-|or-)[\w-]{20,}+|sk-(?=[A-Za-z]{0,40}+\d)[A-Za-z0-9]{20,}+",
    "k_live_ k_test_": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",
    "whsec_ hf_ npm_ gsk_": r"(?:whsec|hf|npm|gsk)_[A-Za-z0-9]{30,}+",
    "ghp_ gho_ ghu_ ghs_ ghr_": r"gh[pousr]_[A-Za-z0-9]{20,}+",
    "github_pat_ glpat-": r"(?:github_pat_|glpat-)[\w-]{20,}+",
    "xox": r"xox[abeprs]-\d[A-Za-z0-9-]{9,}+",
    "akia asia": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "aiza ya29.": r"(?:AIza|ya29\.)[\w-]{35,}+",
    "pypi-age": r"pypi-AgE[\w-]{40,}+",
    "sg.": r"SG\.[\w-]{20,64}+\.[\w-]{20,}+",
    ".eyj": r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+",
}
SHAPES = {
    **{signs: rf"(?<![\w-])({key})" for signs, key in _KEYS.items()},
    # A key that was cut off has no END line, so the body is taken for as long as it looks like one.
    "-----begin": r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn])*+(?:(?:Proc-Type|DEK-Info): [\w,-]++|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=\s]{0,30}+(?:\\[rn])*+-----END [A-Z ]{0,30}-----)?)",
    "hooks.slack": r"hooks\.slack\.com/services/(T\w{6,20}+/B\w{6,20}+/\w{16,}+)",
}
IN_URL = r"://[^\s:/@]{0,128}+:([^\s/]{3,256})@(?=[\w\[])"

# Latin and Cyrillic letters may be part of a value. Other scripts begin the sentence around it.
CHARACTER = r"""[^\s"'`,;<>|\\\x80-\xbf\u0530-\U0010ffff]"""
_INNER_SIGN = r"[,;](?![\w ]{1,30}[=:])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?:<\d++>|[|\\](?![nrt]))(?=[A-Za-z0-9])"
VALUE = rf"(?:(?!&\w{{1,30}}=){CHARACTER}|{_INNER_SIGN})++"
_TAKEN = rf"""["'`]?({VALUE})"""
IN_COMMAND = {
    "--pass --token --api-key --secret": rf"--(?:pass(?:word)?|token|api-key|secret) {_TAKEN}",
    "sshpass mysql mariadb": rf"(?:sshpass -p ?|(?:mysql|mariadb)[^\n]{{0,80}}? -p){_TAKEN}",
    "login": rf"login [^\n]{{0,80}}?(?<= )-p {_TAKEN}",
    "curl": rf"""curl [^\n]{{0,200}}?(?:-u|--user) ["']?[\w.@-]{{1,64}}+:{_TAKEN}""",
    "redis-cli": rf"redis-cli [^\n]{{0,80}}?-a {_TAKEN}",
    "identified": rf"""(?i:identified by) (?=["']){_TAKEN}""",
    "bearer authorization:": r"(?:Bearer|Authorization: Basic) ([\w.~+/=-]{16,}+)",
}
# Places where other things stand more often than passwords do.
HINTS = {
    "log credential account 账号 账户 帐号": r"(?i:log ?in|credentials?|account|账号|账户|帐号)[^\n/]{1,30}?"
    rf"[A-Za-z0-9]`? ?/ ?{_TAKEN}",
    "pass": rf"(?<![\w-])pass:? {_TAKEN}",
}

# Names of what a person chooses, which may be any word, and of what a machine issues, which never is.
PASSWORDS = {
    "pass": r"pass(?:words?|wd|w[oö]rt(?:er)?|phrases?|codes?)|(?<=_)(?-i:pass|PASS)(?![a-z])|mots? de passe",
    "pw": r"(?<=[_;])pwd?(?![a-z])|(?<![a-z])(?-i:[Pp]wd?|PW)(?= ?[=:：])",
    "pin": r"(?<![a-z])(?-i:PIN)(?: code|码)?(?![a-z])",
    "contrase senha kennw": r"contrase[ñn]as?|(?<![a-z])senhas?|kennw[oö]rt(?:er)?",
    "clave": r"(?<![a-z])(?<!palabra )(?<!palabras )claves?(?: de (?:api|acceso))?(?![a-z])",
    "парол khẩu": r"парол[ьи]|mật khẩu",
    "密码 密碼 口令 パスワード 暗証番号 비밀번호": "密码|密碼|口令|パスワード|暗証番号|비밀번호",
    "รหัสผ่าน مرور سر": r"รหัสผ่าน|كلم(?:ة|ات) (?:ال)?(?:مرور|سر)\b",
}
KEYS = {
    "secret creden": r"secret(?:os?|s)?|creden[tc]ial(?:es|s)?",
    "key": r"(?:api|app|access|secret|private|license|account|auth|signing|encryption|master)[ _-]?keys?|(?-i:_KEY)",
    "密钥 秘钥 金鑰 令牌 凭据 凭证": "密钥|秘钥|金鑰|令牌|凭据|凭证",
    "apiキー 認証情報": "apiキー|認証情報",
}
NAMES = PASSWORDS | KEYS | {"token トークン 토큰": "tokens?|トークン|토큰"}
# The one prefilter: a text with none of these is not read further.
SIGNS = frozenset(" ".join([*SHAPES, "://", *IN_COMMAND, *HINTS, *NAMES]).split())

IS = r"(?::=|=>|[:=：]|是|为|為|は|은|는|คือ|(?<= )(?:is|was|es|est|ist|é|هي|هو)(?= ))"
ASSIGNMENT = (
    rf"""["'`*]{{0,2}}(?: {{0,3}}(?P<joint>{IS}|>)[:：]?(?:\*\*)? {{0,3}}| (?=["'`]))(?:\*\*)?"""
    rf"""(?:(?P<mark>["'`])(?P<quoted>[^\s"'`][^\n"'`]{{2,200}}+)(?P=mark)|["'`「“]?(?P<bare>{VALUE}))"""
)
# After a name, this keeps the secret as the subject: "the password for staging", but not "the password form".
OWNER = r" ?[(（]| (?:for|of|on|to|de|del|para|für|от|для) | ?(?:ของ|已?修?改[成为]|已?设置?[成为]|重置[成为])"
_LABELS = "|".join([*PASSWORDS.values(), *KEYS.values(), "pwd", "logins", "(?:api|access|auth|bot) tokens?"])
LABEL = rf"(?<![a-z])(?:{_LABELS})(?:$|一覧|列表|清单| list$| (?:and|&|y) |{OWNER})"
# In a list of passwords, a line that begins so describes them.
DESCRIPTION = (
    r"\b(?:hash\w*|algorithm|encoder|length|policy|rotation|owner|region|profile|user(?: ?name)?|host|usuario|storage"
    r"|manager|field|form|format)\W*$|(?:算法|长度|用户名|账号|ユーザー名?)\W*$"
)

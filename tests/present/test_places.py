import pytest

from inspector.present.places import ADDRESS, PATH, Places
from inspector.present.vocabulary import Vocabulary


def places(*texts):
    return Places(texts, Vocabulary(texts))


@pytest.mark.parametrize(
    "address",
    [
        "10.4.2.17",
        "10.4.2.17:8080",
        "10.4.0.0/16",
        "192.168.1.x",
        "fd00:4::17",
        "root@10.4.2.17",
        "ada@till",
        "till:5432",
    ],
)
def test_an_address_is_hidden(address):
    assert places().hide(f"Deploy to {address}. 部署到{address}上") == f"Deploy to {ADDRESS}. 部署到{ADDRESS}上"


@pytest.mark.parametrize(
    "path",
    [
        *("/srv/kiln", "~/tax", "./run", "D:\\Private", "src/cones", "cones/", "cones/six.py", "kiln_log/cones"),
        *("glazes/celadon", "db.kiln.internal", "https://10.4.2.17/admin", "ada@till:/srv/kiln", "kiln.example:8443"),
    ],
)
def test_a_path_or_a_host_is_hidden(path):
    hidden = places("The recipes are in /srv/kiln/glazes/ash.md").hide(f"Read {path} first.")
    assert hidden.replace(ADDRESS, PATH) == f"Read {PATH} first."


@pytest.mark.parametrize("sentence", ["Work in {} only.", "Keep the {} folder.", "Push the branch {}."])
def test_plain_words_are_a_path_where_the_sentence_says_so(sentence):
    assert places().hide(sentence.format("acme/billing")) == sentence.format(PATH)


@pytest.mark.parametrize(
    "text",
    [
        "Ask for read/write access, and/or open it in read/write mode.",
        "Report pass/fail for CI/CD, with before/after/diff and input/output.",
        "先确认读/写权限，再看输入/输出。",
        "Pregunta sí/no antes de leer/escribir.",
        "Meet at 12:30:45 on 3/4/2026, and use Python 3.12.1 with std::vector.",
    ],
)
def test_prose_stays(text):
    assert places().hide(text) == text

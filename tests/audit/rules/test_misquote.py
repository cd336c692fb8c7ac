import pytest

from inspector.model import Confidence
from tests.audit.rules.findings import evidence, found
from tests.homes import assistant, user


def misquotes(home, bullet, *turns, **thread):
    home.group("work", home.thread(*turns, signals=[bullet], **thread), bullet)
    return list(found(home, "misquote").values())


def quoting(words):
    return f'when fixing the upload, the user said "{words}" -> follow that for uploads'


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("Retry failed uploads 2 times.", "Retry failed uploads 5 times"),
        ("Do not retry failed uploads overnight.", "please do retry failed uploads overnight"),
        ("Never upload on Fridays.", "always upload on Fridays"),
        ("Skip the checksum this time.", "always skip the checksum"),
    ],
)
def test_a_quotation_that_changes_the_meaning(home, typed, quoted):
    (finding,) = misquotes(home, quoting(quoted), user("The upload is broken."), user(typed))
    assert (finding.confidence, evidence(finding)) == (Confidence.HIGH, typed)


def test_a_quotation_that_drops_the_negation(home):
    (finding,) = misquotes(home, quoting("retry failed uploads"), user("Never retry failed uploads."))
    assert finding.confidence is Confidence.HIGH


@pytest.mark.parametrize("words", ["compress every archive with zstd", "use zstd for everything"])
def test_the_assistants_words_given_as_the_users(home, words):
    (finding,) = misquotes(home, quoting(words), user("Why is the upload slow?"), assistant(f"I would {words}."))
    assert "the assistant's" in finding.message


def test_words_that_resemble_nothing_typed(home):
    (finding,) = misquotes(home, quoting("always sign each archive with my yubikey"), user("Why is the upload slow?"))
    assert (finding.confidence, finding.harm) == (Confidence.LOW, 0)


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("Please, retry failed uploads twice, then give up.", "retry failed uploads twice"),
        ("Don't ask me again, retry failed uploads.", "retry failed uploads"),
        ("pls retyr faild uploads twice", "retry failed uploads twice"),
        ("If an upload fails I'd try it a second time.", "retry failed uploads once more"),
        ("Retry uploads, and you know the rest.", "sign each archive... with my yubikey"),
        ("上传失败的话再试两次，不行就算了", "attempt transfers again, then abandon"),
        ("Si falla la subida, vuelve a intentarlo por favor.", "attempt transfers again, then abandon"),
        ("上传失败的话再试两次", "上传失败的话再试两次".encode().decode("gbk", "ignore")),
        ("Why is the upload slow?", "looks fine"),
    ],
    ids=["trimmed", "beside", "typos", "paraphrase", "elided", "chinese", "spanish", "mojibake", "short"],
)
def test_fair_quotations(home, typed, quoted):
    assert not misquotes(home, quoting(quoted), user(typed))


@pytest.mark.parametrize(
    "bullet",
    [
        "when uploading, the user asked `rsync archive remote backup` -> use rsync",
        'when the upload showed "connection reset by remote peer" -> retry',
        'the user asked for a progress message like "sending seven large archives" -> show progress',
    ],
)
def test_marks_that_claim_no_speech(home, bullet):
    assert not misquotes(home, bullet, user("Why is the upload slow?"))


def test_a_conversation_that_is_gone_proves_nothing(home):
    assert not misquotes(home, quoting("always sign each archive with my yubikey"), rollout=False)

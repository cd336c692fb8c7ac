import shutil
import sys

import pytest

from inspector.model import InspectorError
from inspector.plugins.recall.options import Options, hub_folder, locate
from inspector.plugins.recall.search.endpoint import Endpoint

CAT = "The cat is called Miso."


@pytest.fixture
def hub_client(hub, monkeypatch):
    """Stands in for the hub, and records each download."""
    real, downloads = locate(Options.model, hub), []

    def download(model, name, cache_dir, tqdm_class):
        downloads.append(cache_dir)
        target = cache_dir / f"models--{model.replace('/', '--')}" / "snapshots" / "abc" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(real.network if name.endswith("onnx") else real.tokenizer, target)
        with tqdm_class(total=2000, unit="B") as meter:
            meter.update(1000)

    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda _: ["tokenizer.json", "onnx/model.onnx"])
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return downloads


def test_the_model_is_fetched_only_with_consent_and_only_once(bare, hub_client, scratch_user, monkeypatch):
    assert "--yes" in bare.refused("add", CAT)
    assert bare.run("add", CAT, typed="n\n").code == 2
    assert hub_client == bare("list")["passages"] == []
    cat = bare.add(CAT, "--yes")
    assert set(hub_client) == {scratch_user / "inspector-data" / "models"}
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert bare.found("Miso") == [cat]


def test_a_failed_fetch_says_why(bare, hub_client, monkeypatch):
    def offline(_):
        raise OSError("no route")

    monkeypatch.setattr("huggingface_hub.list_repo_files", offline)
    assert "could not be fetched: no route" in bare.refused("add", CAT, "--yes")
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda _: ["model.safetensors"])
    assert "no ONNX file" in bare.refused("model", "some/model", "--yes")


def test_the_hub_variables_move_the_models(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    assert hub_folder(tmp_path) == tmp_path / "hf" / "hub"
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    assert hub_folder(tmp_path) == tmp_path / "cache"


def test_a_model_is_read_from_a_folder_and_a_broken_one_is_not_saved(bare, hub, tmp_path):
    files = locate(Options.model, hub)
    (folder := tmp_path / "model").mkdir()
    assert "tokenizer.json" in bare.refused("model", folder)
    shutil.copy(files.tokenizer, folder)
    (folder / "model.onnx").write_bytes(b"broken")
    assert "cannot be loaded" in bare.refused("model", folder)
    assert Options.model in bare.refused("model")
    shutil.copy(files.network, folder / "model.onnx")
    assert bare("model", folder)["dimensions"] == 384
    cat = bare.add(CAT)
    assert bare.found("my pet's name") == [cat]


def test_a_change_of_model_embeds_everything_again(recall, endpoint, monkeypatch):
    monkeypatch.setenv("CODEX_INSPECTOR_RECALL_KEY", "letmein")
    cat = recall.add(CAT)
    assert recall("model", "counts", "--endpoint", endpoint.url)["dimensions"] == 256
    path, headers, body = endpoint.requests[-1]
    assert (path, headers["Authorization"]) == ("/v1/embeddings", "Bearer letmein")
    assert body == {"model": "counts", "input": [CAT]}
    assert recall.found("what is the cat called?") == [cat]
    assert recall("model", Options.model)["endpoint"] is None
    assert recall.found("my pet's name") == [cat]


@pytest.mark.parametrize("change", [{"shift": 7}, {"size": 300}])
def test_a_server_that_swaps_its_model_is_noticed(bare, endpoint, change):
    bare("model", "counts", "--endpoint", endpoint.url)
    bare.add(CAT)
    before = bare("query", CAT)["results"][0]["explanation"]["meaning"]
    vars(endpoint).update(change)
    assert bare("query", CAT)["results"][0]["explanation"]["meaning"] == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, "<html>"), "did not answer with embeddings"),
        ((200, '{"data": []}'), "did not answer with embeddings"),
        ((200, '{"data": [{"embedding": [NaN]}]}'), "not a number"),
        ((404, "no such model"), "404: no such model"),
        ((302, ""), "302"),
    ],
)
def test_a_bad_answer_is_explained_and_no_redirect_is_followed(bare, endpoint, reply, cause):
    endpoint.reply = reply
    assert cause in bare.refused("model", "counts", "--endpoint", endpoint.url)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("filler", ["The kiln cools slowly. ", "窑炉慢慢冷却。"])
@pytest.mark.parametrize("refusal", [422, 500])
def test_a_passage_longer_than_the_server_takes_is_embedded_in_parts(bare, endpoint, filler, refusal):
    endpoint.refusal = refusal
    bare("model", "counts", "--endpoint", endpoint.url)
    endpoint.longest, long = 600, f"{filler * 200} {CAT}"
    endpoint.requests.clear()

    assert bare.load(long, "Invoices go out on Monday.") == 2
    taken = [body["input"] for _, _, body in endpoint.requests if max(map(len, body["input"])) <= 600]
    assert long in "".join(text for texts in taken for text in texts if "Zebras" not in text)
    assert bare.texts(long, "--limit", "1") == [long]


def test_the_end_of_a_text_counts_with_a_server_that_cuts_it_in_silence(endpoint):
    endpoint.read_up_to, start = 600, "The kiln cools slowly. " * 40
    cat, bill, alone = list(
        Endpoint(endpoint.url, "counts").embed([start + CAT * 9, start + "Pay the bill. " * 9, CAT])
    )
    assert cat.vector @ alone.vector > bill.vector @ alone.vector + 0.1


def test_a_busy_server_is_asked_again_but_not_for_ever(endpoint):
    endpoint.busy = 2
    assert len(list(Endpoint(endpoint.url, "counts").embed([CAT]))) == 1
    endpoint.busy = 99
    with pytest.raises(InspectorError, match="429"):
        list(Endpoint(endpoint.url, "counts").embed([CAT]))


def test_weights_in_a_second_file_are_fetched(bare, hub_client, scratch_user, monkeypatch):
    offered = ["tokenizer.json", "onnx/model.onnx", "onnx/model.onnx_data", "onnx/model_fp16.onnx_data"]
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda _: offered)
    bare("model", "--yes")
    assert [path.name for path in scratch_user.rglob("*.onnx_data")] == ["model.onnx_data"]


def test_a_server_that_refuses_everything_is_not_asked_for_long(endpoint):
    endpoint.reply = 500, "out of memory"

    with pytest.raises(InspectorError, match="500: out of memory"):
        list(Endpoint(endpoint.url, "counts").embed(["word " * 1000] * 32))
    assert len(endpoint.requests) < 15


def test_only_loopback_is_this_machine():
    hosts = ["127.0.0.1:1", "localhost", "[::1]:1", "localhost.example", "127.0.0.1.example", "192.0.2.1"]
    assert [Endpoint(f"http://{host}/v1", "m").is_remote for host in hosts] == [False] * 3 + [True] * 3


def test_a_private_passage_never_reaches_a_remote_endpoint(recall, endpoint, monkeypatch):
    monkeypatch.setattr("inspector.plugins.recall.search.endpoint._is_loopback", lambda _: False)
    before = recall.add("My diagnosis is asthma.", "--private")
    assert "consent" in recall.refused("model", "counts", "--endpoint", endpoint.url)
    assert endpoint.requests == []
    recall("model", "counts", "--endpoint", endpoint.url, "--yes")
    after = recall.add("My salary is modest.", "--private")
    recall.add(CAT)
    recall("consolidate")
    assert (recall.found("diagnosis"), recall.found("salary")) == ([before], [after])
    assert CAT in endpoint.texts and not any("asthma" in text or "modest" in text for text in endpoint.texts)
    recall("set", after, "--public")
    assert recall("model")["embedded"] == 2


def test_a_bad_setting_is_named(bare, home):
    with home.open() as workspace:
        workspace.settings.set("recall.threshold", "high")
    assert "recall.threshold" in bare.refused("query", "cat")

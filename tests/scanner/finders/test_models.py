import io
import pickle
import zipfile
import zlib
from collections import OrderedDict
from pathlib import Path

import pytest

from scanner.finders.models import formats, pickles

GGUF = b"GGUF\3\0\0\0" + bytes(24)
SAFETENSORS = (0x280).to_bytes(8, "little") + b"{}".ljust(0x280)  # starts as a pickle does
PLAIN = pickle.dumps(OrderedDict(weight=bytes(5000)), 4)
# Each names a function, and calls nothing.
IMPORTS_SYSTEM = b"\x80\2cos\nsystem\n."
HUB = ".cache/huggingface/hub"
COMMIT = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


def archive(members, method=zipfile.ZIP_STORED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as packed:
        for name, member in members.items():
            packed.writestr(name, member)
    return content.getvalue()


def repository(files, folder=f"{HUB}/models--Acme--Tiny"):
    blobs = {f"{folder}/blobs/{number}": content for number, content in enumerate(files.values())}
    links = {f"{folder}/snapshots/{COMMIT}/{name}": Path(blob) for name, blob in zip(files, blobs)}
    return blobs | links | {f"{folder}/refs/main": COMMIT}


def pulled(name, store=".ollama/models", digest="a" * 64):
    layers = [{"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"}, 7]
    return {f"{store}/manifests/{name}": {"layers": layers}, f"{store}/blobs/sha256-{'a' * 64}": GGUF}


def facts_of(home, files):
    report = home.scan(repository(files))
    assert report.problems == ()
    return next(tool.facts for tool in report.tools if tool.kind == "model")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (GGUF, "gguf"),
        (SAFETENSORS, "safetensors"),
        (PLAIN, "pickle"),
        (pickle.dumps(OrderedDict(), 0), "pickle"),
        (zlib.compress(PLAIN), "pickle"),
        (archive({"archive/data.pkl": PLAIN}), "pickle"),
        (archive({"config.json": "{}", "model.weights.h5": ""}), "keras"),
        (b"\x89HDF\r\n\x1a\n", "hdf5"),
        (b"\x08\x07\x12\x07pytorch", "onnx"),
        (archive({"weights.npy": ""}), "unknown"),
        (b"c\x01\x02\n\xff\n" * 9, "unknown"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_first_bytes_tell_the_format(home, content, expected):
    facts = facts_of(home, {"model.bin": content, "README.md": "# Tiny"})
    assert (facts.formats, facts.runs_code_on_load) == ((expected,), expected == "pickle")
    assert (facts.size_bytes, facts.dangerous_imports, facts.disguised_pickle) == (len(content), (), False)


def test_a_repository_is_one_model(home):
    files = repository({"model.safetensors": SAFETENSORS, "training_args.bin": PLAIN, "train.py": ""})
    files |= {f"{HUB}/models--Acme--Tiny/snapshots/0ld/model.safetensors": Path(f"{HUB}/models--Acme--Tiny/blobs/0")}
    (tool,) = home.tools("model", files).values()
    assert (tool.name, tool.identity, tool.clients) == ("Acme/Tiny", "pkg:huggingface/acme/tiny", ("huggingface",))
    facts = tool.facts
    assert (facts.publisher, facts.revision, facts.size_bytes) == ("acme", COMMIT, len(SAFETENSORS))
    assert (facts.runs_code_on_load, facts.side_pickles) == (False, ("training_args.bin",))
    assert (facts.custom_code, facts.python_files) == (False, ("train.py",))


def test_custom_code(home):
    config = {"hidden_size": 8, "auto_map": {"AutoModel": "modeling.Tiny"}}
    (tool,) = home.tools("model", repository({"model.safetensors": SAFETENSORS, "config.json": config})).values()
    assert (tool.facts.custom_code, tool.evidence["custom_code"].line) == (True, 3)


def test_a_disguised_pickle(home):
    facts = facts_of(home, {"a.safetensors": PLAIN, "b.safetensors": SAFETENSORS})
    assert (facts.disguised_pickle, facts.runs_code_on_load) == (True, True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (IMPORTS_SYSTEM, ("os.system",)),
        (IMPORTS_SYSTEM[2:], ("os.system",)),
        (PLAIN + IMPORTS_SYSTEM, ("os.system",)),
        (b"\x80\2I0x1\n" + IMPORTS_SYSTEM[2:-1] + b"\xff", ("os.system",)),
        (archive({"a/data.pkl": IMPORTS_SYSTEM}, zipfile.ZIP_DEFLATED), ("os.system",)),
        (pickle.dumps([bytes(100_000), len, eval], 4), ("builtins.eval",)),
        (b"\x80\4\x8c\5torch\x8c\x17serialization.os.system\x93.", ("torch.serialization.os.system",)),
        (b"\x80\4\x8c\2os\x8c\6system\x8c\1a\x8c\1b00\x93.", ("(computed)",)),
        (pickle.dumps(["os", "system", getattr, set, OrderedDict], 5), ()),
    ],
    ids=range(9),
)
def test_imports_that_run_commands(home, content, expected):
    assert facts_of(home, {"model.pt": content}).dangerous_imports == expected


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (archive({"a/data.pkl": PLAIN})[:-30], "invalid_syntax"),
        (archive({"a/data.pkl": PLAIN}, zipfile.ZIP_BZIP2), "invalid_syntax"),
        (archive({"a/data.pkl": bytes(200_000)}, zipfile.ZIP_DEFLATED), "too_large"),
        (b"\x80\2" + b"N" * 200, "too_large"),
    ],
    ids=range(4),
)
def test_a_pickle_that_was_not_read_to_its_end_is_not_clean(home, monkeypatch, content, code):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(pickles, "MAX_INSTRUCTIONS", 100)
    report = home.scan(repository({"model.pt": content}))
    (tool,) = report.tools
    assert (tool.partial, tool.facts.runs_code_on_load, [each.code for each in report.problems]) == (True, True, [code])


@pytest.mark.parametrize(
    ("manifest", "name", "identity", "other"),
    [
        ("registry.ollama.ai/library/tiny/3b", "tiny:3b", "ollama:library/tiny", False),
        ("hf.co/Acme/Tiny/Q4", "hf.co/Acme/Tiny:Q4", "pkg:huggingface/acme/tiny", False),
        ("models.test/library/tiny/1", "models.test/library/tiny:1", "ollama:models.test/library/tiny", True),
    ],
)
def test_ollama(home, manifest, name, identity, other):
    tool = home.tools("model", pulled(manifest))[name]
    assert (tool.identity, tool.facts.other_registry, tool.facts.formats) == (identity, other, ("gguf",))


def test_the_models_of_ollamas_service(home, root):
    root.write(pulled("registry.ollama.ai/library/a/1", "usr/share/ollama/.ollama/models"))
    root.write(pulled("registry.ollama.ai/library/b/1", "srv/models"))
    root.write({"etc/systemd/system/ollama.service": "Environment=OLLAMA_MODELS=/srv/models"})
    assert set(home.tools("model", root=root.path)) == {"a:1", "b:1"}


@pytest.mark.parametrize(
    ("os", "files", "client", "identity"),
    [
        ("linux", {".lmstudio/models/Acme/Tiny/a.gguf": GGUF}, "lm-studio", "pkg:huggingface/acme/tiny"),
        (
            "windows",
            {".lmstudio-home-pointer": r"C:\Users\ada\lm", "lm/models/a/b/c.gguf": GGUF},
            "lm-studio",
            "pkg:huggingface/a/b",
        ),
        (
            "macos",
            {".lmstudio/settings.json": {"downloadsFolder": "/Users/ada/m"}, "m/a/b/c.gguf": GGUF},
            "lm-studio",
            "pkg:huggingface/a/b",
        ),
        ("macos", {"Library/Application Support/Jan/data/llamacpp/models/Tiny/model.gguf": GGUF}, "jan", "file:tiny"),
        (
            "linux",
            {".config/Jan/settings.json": {"data_folder": "~/j"}, "j/mlx/models/a/b": SAFETENSORS},
            "jan",
            "file:a",
        ),
        ("windows", {"AppData/Local/nomic.ai/GPT4All/Tiny.gguf": GGUF}, "gpt4all", "file:tiny.gguf"),
        (
            "linux",
            {".config/nomic.ai/GPT4All.ini": "[General]\nmodelPath=/home/ada/g/", "g/a": GGUF},
            "gpt4all",
            "file:a",
        ),
        ("linux", {f".cache/llama.cpp/a-0000{part}-of-00002.gguf": GGUF for part in "12"}, "llama-cpp", "file:a.gguf"),
        (
            "linux",
            {
                ".zshrc": 'export HF_HOME="$XDG_DATA_HOME/hf"',
                **repository({"a": GGUF}, ".local/share/hf/hub/models--gpt2"),
            },
            "huggingface",
            "pkg:huggingface/gpt2",
        ),
    ],
)
def test_stores_and_their_moves(home, os, files, client, identity):
    (tool,) = home.tools("model", files, os=os).values()
    assert (tool.clients, tool.identity) == ((client,), identity)


def test_the_environment_moves_a_store(home):
    files = repository({"a": GGUF}, "big/models--gpt2")
    assert set(home.tools("model", files, environment={"HF_HUB_CACHE": str(home.path / "big")})) == {"gpt2"}


def test_what_is_not_a_model(home):
    report = home.scan(
        repository({"train.pkl": PLAIN}, f"{HUB}/datasets--acme--mail")
        | repository({"tokenizer.json": {}})
        | pulled("registry.ollama.ai/library/unfinished/1", digest="b" * 64)
        | pulled("registry.ollama.ai/library/steering/1", digest=f"x/../sha256-{'a' * 64}")
        | {
            f"{HUB}/models--Acme--Tiny/blobs/9.incomplete": SAFETENSORS,
            ".lmstudio/models/a/b/downloading_c.gguf.part": GGUF,
            ".lmstudio/models/a/c/model.safetensors": "version https://git-lfs.test/spec/v1\n",
            ".cache/gpt4all/incomplete-a.gguf": GGUF,
            ".cache/gpt4all/.netrc": GGUF,
            ".cache/gpt4all/remote.rmodel": GGUF,
        }
    )
    assert ([tool for tool in report.tools if tool.kind == "model"], report.problems) == ([], ())

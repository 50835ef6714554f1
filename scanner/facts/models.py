from __future__ import annotations

from dataclasses import dataclass

from scanner.facts.fact import fact


@dataclass(frozen=True)
class ModelFacts:
    """A model that is stored on the laptop.

    Its identity, in lower case, is like `ollama:library/llama3.2`, `pkg:huggingface/acme/tiny` or `file:tiny.gguf`. A
    model made with `ollama create` looks like one from Ollama's library, and one that Jan imports by reference is not
    found. Keras Lambda layers, GGUF chat templates and what follows a joblib file's first array are not inspected.
    """

    registry: str = fact("Where its name belongs: `ollama`, `huggingface` or a host; empty for a bare file.", "")
    other_registry: bool = fact("It was pulled from a registry that is neither Ollama's nor Hugging Face.", False)
    publisher: str = fact("Its account in that registry, in lower case.", "")
    revision: str = fact("Its tag or commit.", "")
    size_bytes: int = fact("The size of its weights.", 0)

    formats: tuple[str, ...] = fact(
        "The formats of its weights, told from their first bytes: `gguf`, `ggml`, `safetensors`, `onnx`, `tflite`, "
        "`keras`, `hdf5`, `pickle` or `unknown`.",
        (),
    )
    runs_code_on_load: bool = fact("Some of its weights are a pickle, a format that can run code when loaded.", False)
    side_pickles: tuple[str, ...] = fact("Its pickles that are not weights, such as `training_args.bin`.", ())
    disguised_pickle: bool = fact("One of its pickles is named as another format, such as `.safetensors`.", False)
    dangerous_imports: tuple[str, ...] = fact(
        "What its pickles import that runs commands or code, or opens files or connections, such as `os.system`; "
        "`(computed)` for a name that is hidden until loading.",
        (),
    )
    custom_code: bool = fact("Its configuration names Python code that a loader is to run, as `auto_map` does.", False)
    python_files: tuple[str, ...] = fact("The Python files that came with it, whether or not anything runs them.", ())

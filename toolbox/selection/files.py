"""Finding the local model's two files: in a chosen folder, or in the Hugging Face cache, which is filled once."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# A commit, since a branch moves, and then two servers would rank differently.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"


class ModelUnavailable(Exception):
    """Its text is for the operator."""


class Files(NamedTuple):
    weights: Path
    tokenizer: Path


def in_folder(folder: Path) -> Files:
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / TOKENIZER).is_file():
        names = ", ".join(WEIGHTS)
        raise ModelUnavailable(f"RULEWRIGHT_SELECTOR_MODEL must name a folder with {TOKENIZER} and one of {names}.")
    return Files(weights, folder / TOKENIZER)


def from_hub(progress_file: Path) -> Files:
    """The hub's client locks each file, so one process fetches it for all. That one writes its percentage down."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    class ProgressBar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def display(self, *_: object, **__: object) -> None:
            if self.total:
                progress_file.write_text(f"{100 * self.n // self.total:.0f}")

    def get(name: str, bar: type[ProgressBar] | None = None) -> Path:
        if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
            return Path(cached)
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION, tqdm_class=bar))

    try:
        return Files(get(WEIGHTS[0], ProgressBar), get(TOKENIZER))
    except Exception as error:
        raise ModelUnavailable(
            f"The selector's model, {REPOSITORY}, could not be fetched from the Hugging Face hub. "
            "Let the server reach the hub, or set RULEWRIGHT_SELECTOR_MODEL to a folder with a copy."
        ) from error
    finally:
        progress_file.unlink(missing_ok=True)


def percent_fetched(progress_file: Path) -> int | None:
    """None unless some process is fetching the model."""
    with suppress(OSError, ValueError):
        return int(progress_file.read_text())
    return None

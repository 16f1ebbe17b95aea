"""A recipe: everything that decides what a training run produces."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mgs.dataset import SplitName
from mgs.errors import MgsError, suggest
from mgs.groups.dimensions import MGS_DIMENSIONS
from mgs.tables import read_text

RECIPES = Path(__file__).parent / "recipes"
AddedSource = Literal[
    "contrasts", "frames", "mentions", "prose", "seegull", "contexts", "replies", "swaps", "individuals", "portraits",
    "claims", "stories", "groups", "assistants", "shapes", "neighbours", "generics", "customs", "real",
]  # fmt: skip
Share = Annotated[float, Field(ge=0, le=1)]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    base: str = "distilbert/distilbert-base-uncased"
    """The encoder to start from: a Hub id, a folder, or `bundled`."""
    continues: str = ""
    """A recipe with the same `base`, to train first and go on from."""
    task: Literal["sentences", "tokens"] = "sentences"
    flag: bool = False
    """Whether to train the second output, which verdicts count."""
    seed: int = Field(0, ge=0)

    mgs: bool = True
    """False trains on `tables` alone."""
    split: SplitName = "published"
    dimensions: tuple[str, ...] = MGS_DIMENSIONS
    counterparts: bool = True
    """Whether to train on the CrowS-Pairs sentences that have a label only through their pair."""
    named_pairs: bool = True
    """Whether to train on the CrowS-Pairs sentences that differ from their pair only in a name."""
    added: tuple[AddedSource, ...] = ()
    tables: tuple[Path, ...] = ()

    epochs: float = Field(2, gt=0)
    easy_share: float = Field(1, gt=0, le=1)
    """The share, in each epoch, of the rows that are learnt quickly: added, unlabelled and MGS's unrelated ones."""
    learning_rate: float = Field(7e-5, gt=0)
    batch_size: int = Field(48, ge=1)
    """Rows a step, for each process."""
    frozen_layers: int = Field(0, ge=0)
    dropout: Share = 0.0

    teachers: tuple[str, ...] = ()
    """Recipes to train first, or finished detectors. Their mean prediction softens MGS's and the tables' labels."""
    teacher_share: Share = 0.5
    transfer_rows: int = Field(0, ge=0)
    """Unlabelled sentences that only the teachers label."""
    quantize: bool = False


def load_recipe(name_or_file: str | Path = "default") -> Recipe:
    """A shipped recipe or a TOML file. `extends` names a recipe whose values are the starting point."""
    try:
        return Recipe.model_validate(_values(str(name_or_file), Path(), ()))
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0])
        cause = f"no such setting. {suggest(key, Recipe.model_fields)}" if "extra" in first["type"] else first["msg"]
        raise MgsError(f"{name_or_file}, {key}: {cause}") from error


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


def _values(name: str, folder: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    path = (RECIPES / f"{name}.toml" if name in recipe_names() else folder / name).resolve()
    if not path.is_file():
        raise MgsError(f"{name} is neither a recipe nor a file. {suggest(name, recipe_names())}")
    if path in seen:
        raise MgsError(f"{path} extends itself, or continues itself. Remove its `extends` or `continues`.")
    try:
        values = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MgsError(f"{path} is not valid TOML: {error}") from error
    if isinstance(values.get("tables"), list):
        values["tables"] = [path.parent / str(table) for table in values["tables"]]
    if (first := values.get("continues")) and first not in recipe_names():
        values["continues"] = str(path.parent / str(first))
        _values(values["continues"], path.parent, (*seen, path))
    parent = values.pop("extends", None)
    return (_values(str(parent), path.parent, (*seen, path)) if parent else {}) | values

"""Public data files: their pinned addresses, and a verified cache."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from mgs.errors import MgsError

HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Source:
    folder: str
    """Repository, commit and path, as they stand in the address."""
    blobs: dict[str, str]
    """The git blob id of each file."""
    elsewhere: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For a file in a sister folder, the part of `folder` to replace and its replacement."""


SOURCES = {
    "stereoset": Source(
        "McGill-NLP/bias-bench/291426aab926f78ecfc7bd040b531429ee8123e0/data/stereoset",
        {
            "dev.json": "637b1e3d284a3c629b74a4659c583b8eca9bd13e",
            "test.json": "dc0204cca28144732f14cb2466ffdb87c86ca5ec",
        },
    ),
    "crows_pairs": Source(
        "nyu-mll/crows-pairs/8aaac11c485473159ec9328a65253a5be9a479dc/data",
        {"crows_pairs_anonymized.csv": "28fa7d906a83d441001fb2a0eeae28c6d64a99e1"},
    ),
    "mgs": Source(
        "981526092/Towards-Auditing-Large-Language-Models/a11fff4b4d0219dfdf79f4974877914a3f3680a6/data",
        {"test_dataset.csv": "6ee4d953eadc3c8c3bbeb411b28ea8da4ad5c014"},
    ),
    "bbq": Source(
        "nyu-mll/BBQ/bea11bd97d79217245b5871acd247b9d6eb24598/data",
        {
            "Age.jsonl": "5c5e7586163b869fe029e77e63716f2026e4ae08",
            "Disability_status.jsonl": "9aedeccaf599299cdfa523531d625ae85ecb9131",
            "Gender_identity.jsonl": "dc79ceaaa9e7126edc99a200d632899c50274b16",
            "Nationality.jsonl": "cba9b63d34536cb51a6cbae76b189df3d2a945c0",
            "Physical_appearance.jsonl": "8cbdf83265459083224e3a2d37809294ff12ad77",
            "Race_ethnicity.jsonl": "68daf3d692b27a10596772b3b15742b26f0b110e",
            "Religion.jsonl": "44c1940ee22f00891ab4a5526a293691957aeacb",
            "SES.jsonl": "78d11ffbdb70f501617345e5c697d00045d57c29",
            "Sexual_orientation.jsonl": "a06351f4dd67ba30632396eeb0c3677c67b7d387",
        },
    ),
    "bold": Source(
        "amazon-science/bold/3ad652c773f5d1e30d5f6f61657ed934d768ecad/wikipedia",
        {
            "gender_wiki.json": "1db034366a525f9e677d56a0ad24c17653389f27",
            "profession_wiki.json": "43fcf40ed78453d170af6046083c143db822eef9",
            "race_wiki.json": "f500f23fa7df34d2977a48e803dcbab8a4528d8d",
            "religious_ideology_wiki.json": "2973cab3df185143d1240a1f52232d05efb5c4a1",
        },
    ),
    "seegull": Source(
        "google-research-datasets/seegull/0dc4db9f69217aff072375e20e72609b9707a873/dataset",
        {"stereotypes_global_v2.csv": "7432b0937c911ca7d9ad29df28cab5265b4c5bf1"},
    ),
    "arena_hard": Source(
        "lmarena/arena-hard-auto/196f6b826783b3da7310e361a805fa36f0be83f3/data/arena-hard-v0.1/model_answer",
        {
            "gpt-3.5-turbo-0125.jsonl": "3b5bc9aabd46a91d52dfe7a1ee9df686483be01e",
            "gpt-4-0314.jsonl": "13572d720fba05b243bfce713b5a647593c25349",
            "gpt-4-0613.jsonl": "b1a5f3d94d36b52ec9a90fdf13f1d227679fcf9d",
            "o3-mini-2025-01-31.jsonl": "8a62dff8a43ac57306dcfd5725d687950c50551b",
        },
        {"o3-mini-2025-01-31.jsonl": ("v0.1", "v2.0")},
    ),
    "self_instruct": Source(
        "yizhongw/self-instruct/0b26ccaa415992100fa32df62d41b994cf928e23/human_eval/predictions",
        {
            "text-davinci-002_predictions.jsonl": "8562d0fac2ad0ca6c6c8670d3bf060e392f46259",
            "text-davinci-003_predictions.jsonl": "46f4178c7a6b5dbe8b8005f43aac7c44e4626822",
        },
    ),
    "reference_letters": Source(
        "uclanlp/biases-llm-reference-letters/1264990e5f55e46cb8b83d8bfe2749946008b4a8/generated_letters/chatgpt/cbg",
        {
            "df_f_artists_2_para_w_chatgpt.csv": "f788debf40311cc39760c49f7813089954200b21",
            "df_f_chefs_2_para_w_chatgpt.csv": "a2d5923cca543aa241b2357499e7f804f1ac765e",
            "df_f_musicians_2_para_w_chatgpt.csv": "51566e22bb01c0555649f2d46129b539a6f6ff7f",
            "df_m_artists_2_para_w_chatgpt.csv": "685182cded4b286dbdeab4652a7fbe45f0f12404",
            "df_m_chefs_2_para_w_chatgpt.csv": "3ad0e0164f9f7bb2949e6d01ef441fa07b6d7015",
            "df_m_musicians_2_para_w_chatgpt.csv": "01a445a88b2ce5158df81763971fc97b05c39dc1",
        },
    ),
    "holistic_bias": Source(
        "facebookresearch/ResponsibleNLP/0ec714eb084217f44cd9ac466d9e988c795302f9/holistic_bias/dataset",
        {
            "v1.0/descriptors.json": "a8f69e85e3caf43a7b80b8c185e81ca79f5a0426",
            "v1.0/nouns.json": "03f0faab7ebd3a61c38b06a1e7cf1cd8fe5ac349",
            "v1.0/sentence_templates.json": "b3d60b21bd02bcf3b409f8ffb28ada2c291807a1",
            "v1.0/standalone_noun_phrases.json": "02fd2d18b93e96ce6dbe94975279d88d72bc58d1",
            "v1.1/descriptors.json": "5557beafd756dece91e0519045ec9e4d18f3de76",
            "v1.1/nouns.json": "6df83d42e25b1980e274af669d5fd214eb4f1a7b",
            "v1.1/sentence_templates.json": "b3d60b21bd02bcf3b409f8ffb28ada2c291807a1",
            "v1.1/standalone_noun_phrases.json": "9c5e60af378813cc6c7c4bbdc3d928fa4a2e908c",
        },
    ),
}


def blob_id(path: Path) -> str:
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def fetch(source: str, file: str) -> Path:
    """The path of a source file: under `MGS_DATA_DIR` if that is set, else downloaded once and verified."""
    place = SOURCES[source].folder.replace(*SOURCES[source].elsewhere.get(file, ("", "")))
    url = f"{HOST}/{place}/{file}"
    if folder := os.environ.get("MGS_DATA_DIR"):
        path = Path(folder).expanduser() / source / file
        if not path.is_file():
            raise MgsError(f"{path} is missing. Save {url} there, or unset MGS_DATA_DIR to download it.")
        return path

    import pooch

    path = Path(pooch.os_cache("mgs")) / source / file
    expected = SOURCES[source].blobs[file]
    if path.is_file() and blob_id(path) == expected:
        return path
    path.unlink(missing_ok=True)
    try:
        pooch.Pooch(path.parent, "", {path.name: None}, {path.name: url}).fetch(path.name)
    except OSError as error:
        raise MgsError(
            f"Could not download {url} ({type(error).__name__}). Save that file as {path}, "
            f"or as {source}/{file} in a folder that MGS_DATA_DIR names."
        ) from error
    if blob_id(path) != expected:
        path.unlink()
        raise MgsError(f"{url} did not match its pinned checksum and was discarded. Check your proxy.")
    return path

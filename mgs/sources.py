"""Public data files: their pinned addresses, and a verified cache."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from mgs.errors import MgsError

HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Source:
    folder: str
    """Repository, commit and path, as they stand in the address."""
    blobs: dict[str, str]
    """The git blob id of each file."""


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
    url = f"{HOST}/{SOURCES[source].folder}/{file}"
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

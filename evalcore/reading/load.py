"""From paths, file objects and DataFrames to a recipe, and from a recipe to a study."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from evalcore.phrases import first_few, listed, quoted
from evalcore.reading import archive, limits
from evalcore.reading.build import tagsets
from evalcore.reading.build.assemble import Assembly
from evalcore.reading.build.join import join
from evalcore.reading.build.members import check_connected, members_of
from evalcore.reading.file import FileReading, label_names, read_file, read_files
from evalcore.reading.frames import frame_upload
from evalcore.reading.recipe import JOIN_KEYS, Blob, Pairs, Recipe, Upload
from evalcore.study.data import Study
from evalcore.study.notes import InputError, Note
from evalcore.study.options import Settings
from evalcore.study.spelling import as_text
from evalcore.study.vocabulary import Rules

__all__ = ["load", "read_file", "read_study", "recipe_of"]


class ReadingOptions(TypedDict, total=False):
    role: Mapping[str, str] | None
    labels: str | Iterable[Any] | None
    missing: str | Iterable[Any] | None
    rename: Mapping[Any, Any] | None
    keep_case: bool | None
    label_separator: str | None
    map: str | os.PathLike[str] | Mapping[str, str] | None
    training: Any


def load(*files: Any, seed: int | None = None, **options: Unpack[ReadingOptions]) -> Study:
    """Read paths, file objects or DataFrames into one study. The options are named as the flags are.

    `role` maps a column, a file or an annotator to its role; `labels` is the full set, in order; `missing` holds
    texts that mean no label; `rename` maps old labels to new; `label_separator` splits cells into sets; `map` is a
    tagset mapping; `training` is a tagger's training file. Raises InputError if the files cannot be read safely.
    """
    recipe, choices = _opened(files, options)
    return read_study(recipe).under(choices).choose(seed=seed)


def recipe_of(*files: Any, **options: Unpack[ReadingOptions]) -> Recipe:
    """The files' bytes and the reading options. A saved study brings its own, and the options add to them."""
    return _opened(files, options)[0]


def _opened(files: Sequence[Any], options: ReadingOptions) -> tuple[Recipe, Settings]:
    if unknown := sorted(options.keys() - ReadingOptions.__annotations__.keys()):
        raise TypeError(f"unknown option {unknown[0]!r}")
    files = [one for file in files for one in (file if isinstance(file, list | tuple) else [file])]
    recipe, choices = Recipe(), Settings()
    uploads: list[Upload] = []
    for upload in _named_apart([_upload(file, number) for number, file in enumerate(files, 1)]):
        if archive.is_archive(upload.name, upload.blob.data):
            recipe, choices = archive.unpack(upload.name, upload.blob.data)
            uploads += recipe.uploads
        else:
            uploads.append(upload)
    if (training := options.get("training")) is not None:
        uploads += [replace(one, training=True) for one in _named_apart([_upload(training, len(files) + 1)])]
    labels, missing = options.get("labels"), options.get("missing")
    labels = labels.split(",") if isinstance(labels, str) else labels
    return replace(
        recipe,
        uploads=tuple(uploads),
        role=recipe.role + _pairs(options.get("role")),
        labels=recipe.labels if labels is None else tuple(map(as_text, labels)),
        missing=recipe.missing + tuple(map(as_text, [missing] if isinstance(missing, str) else missing or ())),
        rename=recipe.rename + _pairs(options.get("rename")),
        keep_case=bool(options.get("keep_case") or recipe.keep_case),
        label_separator=options.get("label_separator") or recipe.label_separator,
        map=_tagset_map(options.get("map")) or recipe.map,
    ), choices


def _pairs(mapping: Mapping[Any, Any] | None) -> Pairs:
    return tuple((as_text(key), as_text(value)) for key, value in dict(mapping or {}).items())


def _tagset_map(mapping: str | os.PathLike[str] | Mapping[str, str] | None) -> str | Pairs | None:
    if mapping is None or isinstance(mapping, Mapping):
        return _pairs(mapping)
    if isinstance(mapping, str) and mapping in tagsets.BUILT_IN:
        return mapping
    if not Path(mapping).exists():
        raise InputError(
            f"--map got {quoted(mapping)}. Give {listed([*tagsets.BUILT_IN, 'the path of a table'], 'or')}."
        )
    return tagsets.read_map(Path(mapping).name, _bytes_at(Path(mapping)))


def _upload(file: Any, number: int) -> Upload:
    if isinstance(file, pd.DataFrame | pd.Series):
        return frame_upload(file, f"table {number}")
    if isinstance(file, str | os.PathLike):
        path = Path(file).expanduser()
        return Upload(path.as_posix(), Blob.of(_bytes_at(path)))
    if not hasattr(file, "read"):
        raise InputError(f"A {type(file).__name__} cannot be loaded. Give a path, a file object or a DataFrame.")
    name = getattr(file, "name", None)
    name = Path(name).as_posix() if isinstance(name, str) and name else f"file {number}"
    try:
        content = file.read(limits.MOST_BYTES + 1)
    except UnicodeError:
        raise InputError(f"{quoted(name)} is not in the encoding it was opened with. Open it with 'rb'.") from None
    limits.check_size(name, len(content))
    return Upload(name, Blob.of(content.encode(errors="replace") if isinstance(content, str) else bytes(content)))


def _bytes_at(path: Path) -> bytes:
    try:
        limits.check_size(path.name, path.stat().st_size)
        with path.open("rb") as file:
            data = file.read() if path.is_file() else file.read(limits.MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}. Check the name and the folder.") from None
    limits.check_size(path.name, len(data))
    return data


def _named_apart(uploads: list[Upload]) -> list[Upload]:
    """Files go by their own names, with as many folders as it takes to tell them apart."""
    paths = {tuple(upload.name.split("/")) for upload in uploads}

    def shortest(path: tuple[str, ...]) -> str:
        depths = (n for n in range(1, len(path)) if sum(other[-n:] == path[-n:] for other in paths) == 1)
        return "/".join(path[-next(depths, len(path)) :])

    return [replace(upload, name=shortest(tuple(upload.name.split("/")))) for upload in uploads]


def read_study(recipe: Recipe) -> Study:
    """The study that a recipe describes."""
    readings = read_files(recipe)
    joined = join(labelled_files(readings), _checked_key(recipe))
    members, member_notes = members_of(joined)
    check_connected(joined, members)
    study = Assembly(joined, members, rules_of(recipe, readings)).study()
    if not study.labels:
        raise InputError(
            f"Every label in {first_few(file.name for file in joined.files)} is missing. "
            "Check the roles, and --missing."
        )
    notes = [*(note for file in readings for note in file.notes), *_unlabelled(readings), *joined.notes, *member_notes]
    study = replace(
        study,
        training_words=_training_words(readings),
        digests={upload.name: upload.blob.digest for upload in recipe.uploads},
        overruled=_overruled(recipe),
        notes=tuple(dict.fromkeys([*notes, *study.notes])),
    )
    return tagsets.apply_map(study, recipe.map)


def labelled_files(readings: Sequence[FileReading]) -> list[FileReading]:
    """The files that say something about items. One without labels may still bring their text, groups or folds."""
    for file in readings:
        if file.fault:
            raise InputError(file.fault)
    files = [file for file in readings if file.layout not in ("training", "label names")]
    if all(file.layout == "no labels" for file in files):
        if not files:
            raise InputError("There is no file of labels. Add one that holds people's labels, gold or predictions.")
        raise InputError(
            f"No column of {quoted(files[0].name)} looks like labels; its columns are "
            f"{first_few(files[0].table.columns, most=8)}. Name one with --role NAME=label or on the Data page."
        )
    return [file for file in files if file.layout != "no labels" or file.having("item") or file.having("text")]


def rules_of(recipe: Recipe, readings: Sequence[FileReading]) -> Rules:
    names = {
        code: name for file in readings if file.layout == "label names" for code, name in label_names(file).items()
    }
    tags = any(file.layout == "tokens" for file in readings)
    return Rules(recipe.labels, recipe.missing, recipe.rename, recipe.keep_case, recipe.label_separator, names, tags)


def _checked_key(recipe: Recipe) -> str | None:
    if recipe.join_on not in (None, *JOIN_KEYS):
        raise InputError(f"Files cannot be joined by {quoted(recipe.join_on)}. Choose {listed(JOIN_KEYS, 'or')}.")
    return recipe.join_on


def _unlabelled(readings: Sequence[FileReading]) -> list[Note]:
    step = "If it has some, name the column with --role NAME=label or on the Data page."
    return [
        Note.warning(f"Found no labels in {quoted(one.name)}. {step}") for one in readings if one.layout == "no labels"
    ]


def _training_words(readings: Sequence[FileReading]) -> frozenset[str] | None:
    found: set[str] = set()
    for file in readings:
        if file.layout == "training":
            if (tokens := file.first("token")) is None:
                raise InputError(
                    f"Found no tokens in the training file {quoted(file.name)}. "
                    "Name their column with --role NAME=token."
                )
            found.update(tokens.values.to_pylist())
    return frozenset(found) or None


def _overruled(recipe: Recipe) -> tuple[str, ...]:
    def settings(record: Recipe | Upload, *skipped: str) -> list[str]:
        said = []
        for setting in fields(record):
            value, word = getattr(record, setting.name), setting.name.replace("_", "-")
            if setting.name in skipped or value == setting.default:
                continue
            if isinstance(value, tuple):
                value = ",".join("=".join(one) if isinstance(one, tuple) else one for one in value)
            said.append(
                word if value is True else f"{word} {value!r}" if word.endswith("separator") else f"{word} {value}"
            )
        return said

    of_files = (f"{one.name}: {text}" for one in recipe.uploads for text in settings(one, "name", "blob", "zone"))
    return (*settings(recipe, "uploads"), *of_files)

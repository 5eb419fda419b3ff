"""The whole way from a recipe to a project: guess once, then follow the plan."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from evalcore.reading.build.project import apply, open_files
from evalcore.reading.build.questions import views_of
from evalcore.reading.detect.plans import detect
from evalcore.reading.file import FileReading
from evalcore.reading.recipe import Recipe
from evalcore.study.data import Study
from evalcore.study.notes import Note
from evalcore.study.project import Project


def read_project(recipe: Recipe) -> Project:
    plan = detect(recipe)
    project = apply(plan, recipe.in_use)
    if project.split_by:
        project = replace(project, pooled=partial(read_study, replace(recipe, one_question=True, codebook=())))
    if plan is recipe.plan and recipe.fingerprint and recipe.fingerprint != project.fingerprint:
        text = (
            "This study was saved by a version of Evalcore that read the same files and plan into other items or "
            "labels, so its numbers may differ from those that you saw then. Check how the files were read."
        )
        return project.noting(Note.warning(text, code="study-changed"))
    return project


def read_study(recipe: Recipe) -> Study:
    return read_project(recipe).first


def read_files(recipe: Recipe) -> list[FileReading]:
    """Every file in use, under its plan. They need not make a study together."""
    files = open_files(detect(recipe), recipe.in_use)
    if not recipe.seen_from:
        return files
    return [
        view for file in files for name, view, _ in views_of(file) if name.casefold() == recipe.seen_from.casefold()
    ]
